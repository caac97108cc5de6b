package dev.sluice.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.DatabaseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static Settings with(String property, String value) {
    Map<String, String> typed = new HashMap<>(Map.of("url", "jdbc:h2:mem:a"));
    typed.put(property, value);
    return Settings.parse(typed);
  }

  @ParameterizedTest
  @CsvSource({
    "500ms,PT0.5S",
    "30s,PT30S",
    "'5 m',PT5M",
    "1h30m,PT1H30M",
    "' 1H 30M ',PT1H30M",
    "pt30s,PT30S",
    "1.5s,PT1.5S",
    "2 minutes,PT2M",
    "0,PT0S",
    "'  ',PT60S"
  })
  void durationsAreReadAsTyped(String typed, Duration expected) {
    assertThat(with("maxWait", typed).maxWait()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "maxWait,30,30s",
    "maxWait,-5s,30s",
    "maxWait,5 months,30s",
    "maxWait,1m30,30s",
    "maxWait,-PT5S,30s",
    "maxIdleConns,-1,10",
    "maxOpenConns,ten,10",
    "xa,maybe,true or false",
    "sessionReset,often,never",
    "url,db:5432,jdbc:postgresql"
  })
  void aBadValueIsNamedBesideAGoodOne(String property, String value, String example) {
    assertThatThrownBy(() -> with(property, value))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContainingAll(property, '"' + value + '"', example);
  }

  @Test
  void caseAndSpacesDoNotMatterExceptInThePassword() {
    assertThat(with("xa", " TRUE\n").xa()).isTrue();
    assertThat(with("url", " JDBC:PostgreSQL://db/Bank ").url())
        .isEqualTo("jdbc:postgresql://db/Bank");
    assertThat(with("password", " p ").password()).isEqualTo(" p ");
    assertThat(with("driverProperties", "ssl = true; options=-c a=b\\;c\r\nx=;").driverProperties())
        .isEqualTo(Map.of("ssl", "true", "options", "-c a=b;c", "x", ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          sessionVariables | a=1,b='x'      | a=1,b='x'
          options          | -c a=1 -c b=2  | -c a=1 -c b=2
          initSql          | set a=1, b=2   | set a=1, b=2
          currentSchema    | "Shop"         | "Shop"
          currentSchema    | 'shop, public' | shop, public
          ApplicationName  | "a, b=c"       | a, b=c
          sslpassword      | a,b=c          | a,b=c
          """)
  void aDriverPropertyKeepsItsCommasAndLosesItsQuotes(String name, String typed, String value) {
    assertThat(with("driverProperties", name + " = " + typed).driverProperties())
        .isEqualTo(Map.of(name, value));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a=1,b=2",
        "a=1, b = 2",
        "a=1&b=2",
        "a=1 b=2",
        "a=1\tb=2",
        "a=1:b=2",
        "a=1|b=2",
        "a=\"1\",b=\"2\"",
        "\"a=1;b=2\"",
        "?a=1",
        "a=1;A=2",
        "a: 1",
        "password='x'"
      })
  void driverPropertiesThatCanBeReadInTwoWaysAreRefused(String typed) {
    assertThatThrownBy(() -> with("driverProperties", typed))
        .hasMessageContaining("of the Sluice property driverProperties");
  }

  @Test
  void aBrokenDriverPropertyIsNotQuoted() {
    assertThatThrownBy(() -> with("driverProperties", "sslpassword=ab;cdsecret"))
        .hasMessageContaining("Entry 2")
        .hasMessageNotContaining("cdsecret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://db:5432/bank?user=a&password=s3cr3t",
        "jdbc:postgresql://a:s3cr3t@db/bank",
        "jdbc:mysql://a:x@y/s3cr3t@db/bank",
        "jdbc:h2:mem:bank;PASSWORD=s3cr3t;USER=a",
        "jdbc:oracle:thin:a/s3cr3t@db:1521/bank",
        "jdbc:sqlserver://bank;password={x;s3cr3t}",
        "jdbc:db2://db/bank:password=s3cr3t;",
        "jdbc:mariadb://db/bank?keyStorePassword=s3cr3t%21",
        "jdbc:mysql://a:7/s3cr3t@db:3306/bank",
        "jdbc:mysql://a@srv:x/s3cr3t@db/bank",
        "jdbc:mysql://a:12,s3cr3t;x@db/bank",
        "jdbc:mysql://a:s3cr3t/x?y=z@db/bank",
        "jdbc:postgresql://a:s3cr3t==@db/bank"
      })
  void aPasswordInTheUrlReachesNoNameOrFailure(String url) {
    Settings settings = with("url", url);
    SQLException failure =
        new SQLException(
            "cannot reach " + url, "08001", 7, new IOException("bad " + url.substring(5)));

    SQLException clean = new Secrets(settings, "").scrub(failure);

    assertThat(settings.name() + settings).contains("bank").doesNotContain("s3cr3t");
    assertThat(Throwables.getStackTrace(clean))
        .contains("cannot reach", "IOException")
        .doesNotContain("s3cr3t");
    assertThat(List.of(clean.getSQLState(), clean.getErrorCode())).isEqualTo(List.of("08001", 7));
  }

  @Test
  void aPasswordInsideAParameterIsScrubbed() {
    Settings settings =
        with("url", "jdbc:postgresql://db:5432/bank?proxy=socks://u:s3cr3t@proxy:1080&user=a@b");
    assertThat(new Secrets(settings, "").scrub("cannot reach socks://u:s3cr3t@proxy"))
        .isEqualTo("cannot reach socks://u:***@proxy");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "postgresql://db:5432/bank ?ssl&user=app@server",
        "mariadb://a:3306,b:3306 ?user=app@server",
        "h2:tcp://db:9092/~/bank ;USER=app@server",
        "h2:tcp://db:9092/mem:bank ;USER=app@server",
        "db2://db:50000/bank :user=app@corp;"
      })
  void anAtSignInAParameterIsNoLogin(String address, String parameters) {
    assertThat(Secrets.hasLogin("jdbc:" + address + parameters)).isFalse();
    assertThat(Secrets.label("jdbc:" + address + parameters)).isEqualTo(address);
  }

  @Test
  void theManualHasEachSettingWithItsDefault() throws IOException {
    String manual = Files.readString(Path.of("../docs/settings.md"));
    for (Setting setting : Setting.values()) {
      String fallback =
          setting.defaultValue().isEmpty() ? "[^`]" : " `" + setting.defaultValue() + "`";
      assertThat(manual).containsPattern("(?m)^\\|[^|]*`" + setting + "`[^|]*\\|" + fallback);
    }
  }
}
