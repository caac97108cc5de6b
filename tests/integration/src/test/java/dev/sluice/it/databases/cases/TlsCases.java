package dev.sluice.it.databases.cases;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.Layout;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;

/** A pool that asks for TLS gets no session from a database that has none. */
public class TlsCases {
  static final Pool MISPLACED = postgres("tls_misplaced").with("sslmode", "verify-full");
  static final Pool AS_ADVISED =
      postgres("tls_advised").with("driverProperties", "sslmode=verify-full");

  static final Pool OTHER_DRIVERS = postgres("tls_other").with("driverProperties", "useSSL=true");

  private static Pool postgres(String name) {
    return Pool.of(name, Layout.server(Engine.POSTGRES).url())
        .with("user", Layout.GUEST)
        .with("password", Layout.PASSWORD);
  }

  @Case
  public void neitherAsThePoolsPropertyNorAsTheDrivers() {
    assertThatThrownBy(() -> Lookup.database(MISPLACED).ping())
        .hasMessageContaining("driverProperties=sslmode=");
    assertThatThrownBy(() -> Lookup.database(AS_ADVISED).ping())
        .hasMessageContaining("does not support SSL");
  }

  @Case
  public void norInAnotherDriversSpelling() {
    assertThatThrownBy(() -> Lookup.database(OTHER_DRIVERS).ping())
        .hasMessageContaining("Use sslmode");
  }
}
