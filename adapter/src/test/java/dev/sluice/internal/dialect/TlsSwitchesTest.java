package dev.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsSwitchesTest {
  @ParameterizedTest
  @CsvSource({
    "postgresql, sslMode, sslmode",
    "postgresql, useSSL, sslmode",
    "mariadb, ssl, sslMode",
    "mysql, sslmode, sslMode",
    "sqlserver, ssl, encrypt"
  })
  void anotherDriversSwitchIsRefusedWithThisOnes(String scheme, String typed, String own) {
    assertThatThrownBy(
            () -> TlsSwitches.check("jdbc:" + scheme + "://db/bank", Map.of(typed, "true")))
        .hasMessageContainingAll(typed, "Use " + own);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql://db/bank?sslMode=require",
        "postgresql://db/bank?ssl=1",
        "postgresql://db/bank?tcpKeepAlive=true,sslmode=require",
        "postgresql://db/bank?tcpKeepAlive=true;sslmode=require",
        "postgresql://db/bank?tcpKeepAlive=true&amp;sslmode=require",
        "mariadb://db/bank?useSsl=TRUE",
        "mysql://db/bank?ssl-mode=REQUIRED"
      })
  void oneInTheUrlThatTheDriverWouldMissIsRefused(String url) {
    assertThatThrownBy(() -> TlsSwitches.check("jdbc:" + url, Map.of()))
        .hasMessageContaining("would ignore");
  }

  @ParameterizedTest
  @CsvSource({
    "postgresql://db/bank, ssl, true",
    "postgresql://db/bank, useSSL, false",
    "postgresql://db/bank?sslmode=require, useSSL, true",
    "mariadb://db/bank, sslmode, verify-full",
    "other://db/bank, ssl, true"
  })
  void oneThatIsHeededOrAsksForNothingMoreIsLeft(String url, String name, String value) {
    assertThatCode(() -> TlsSwitches.check("jdbc:" + url, Map.of(name, value)))
        .doesNotThrowAnyException();
  }
}
