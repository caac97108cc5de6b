package dev.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.internal.connection.Dialects;
import dev.sluice.internal.dialect.mysql.MySqlCluster;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Host lists, log positions and tokens as text. */
class ClusterTextTest {
  private static HostList hosts(String url) {
    return Dialects.at(url).hosts(url, Map.of());
  }

  @Test
  void eachHostKeepsTheRestOfTheUrl() {
    HostList list =
        hosts("jdbc:postgresql://a:1,[::1]:2/bank?targetServerType=primary&options=x,y");
    assertThat(list.urls())
        .containsExactly(
            "jdbc:postgresql://a:1/bank?targetServerType=primary&options=x,y",
            "jdbc:postgresql://[::1]:2/bank?targetServerType=primary&options=x,y");
    assertThat(list.isDriverUnfit()).isTrue();
    assertThat(hosts("jdbc:postgresql://a,b/bank").isDriverUnfit()).isFalse();
    assertThat(hosts("jdbc:postgresql:bank").urls()).containsExactly("jdbc:postgresql:bank");
    assertThat(hosts("jdbc:mysql://(host=a,port=1),b/bank").urls())
        .containsExactly("jdbc:mysql://(host=a,port=1)/bank", "jdbc:mysql://b/bank");
  }

  @Test
  void mariaDbsFailoverModesLoseTheirModeAndTheirReplicas() {
    assertThat(hosts("jdbc:mariadb:replication://a,b/bank").urls())
        .containsExactly("jdbc:mariadb://a/bank");
    assertThat(hosts("jdbc:mariadb:sequential://address=(host=a)(type=replica),b,c/bank").urls())
        .containsExactly("jdbc:mariadb://b/bank", "jdbc:mariadb://c/bank");
    assertThat(hosts("jdbc:mariadb:sequential://a/bank").isDriverUnfit()).isTrue();
    assertThat(hosts("jdbc:mariadb:loadbalance://a,b/bank").isBalanced()).isTrue();
    assertThat(hosts("jdbc:mariadb://a,b/bank").isDriverUnfit()).isFalse();
  }

  @Test
  void aGapOrAnotherHistoryCoversNothing() {
    LogPosition wanted = MySqlCluster.ofMySql("aa-bb:1-9,\ncc-dd:1:tag:1-3");
    assertThat(MySqlCluster.ofMySql("aa-bb:1-12,cc-dd:1-2:tag:1-3").covers(wanted)).isTrue();
    assertThat(MySqlCluster.ofMySql("aa-bb:1-7:9-12,cc-dd:1:tag:1-3").covers(wanted)).isFalse();
    assertThat(MySqlCluster.ofMySql("aa-bb:1-9,cc-dd:1-3").covers(wanted)).isFalse();
    assertThat(MySqlCluster.ofMariaDb("0-1-8,1-1-2").covers(MySqlCluster.ofMariaDb("0-1-7")))
        .isTrue();
    assertThat(MySqlCluster.ofMariaDb("0-2-8").covers(MySqlCluster.ofMariaDb("0-1-7"))).isFalse();
    assertThat(LogPosition.parse(" " + wanted.token() + "\n")).isEqualTo(wanted);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "s2~a.1", "s1~a", "s1~a.1~", "s1~a.-1", "s1~'.1", "s1~a.9999999999999999999"})
  void otherTextIsNoToken(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> LogPosition.parse(text));
  }
}
