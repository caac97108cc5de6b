package dev.sluice.it.micro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.it.checks.PoolChecks;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;
import jakarta.ejb.Singleton;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.logging.Level;

/** Payara takes back what a web request leaves open, but not what an EJB does. */
public class KeptByABeanChecks extends PoolChecks {
  private static final Pool KEPT = Pool.h2("keptbybeans");

  @Stateless
  public static class Forgetful {
    private Connection kept;

    public Connection open() throws SQLException {
      kept = Lookup.database(KEPT).getConnection();
      return kept;
    }

    @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
    public void holdWhile(Runnable work) throws SQLException {
      try (Connection unused = Lookup.database(KEPT).getConnection()) {
        work.run();
      }
    }
  }

  /** As a leader does, or a listener. */
  @Singleton
  public static class Lasting {
    public Conn open() {
      return Lookup.database(KEPT).conn();
    }
  }

  @Case
  public void aConnectionThatOutlastsAStatelessBeansCallIsNamedOnce() throws Exception {
    expectWarnings();
    Database db = db(KEPT);
    Forgetful bean = Lookup.ejb(Forgetful.class);
    try (Conn unused = Lookup.ejb(Lasting.class).open()) {
      bean.holdWhile(
          () -> {
            try (Connection kept = bean.open()) {
              await().during(Duration.ofMillis(1500)).until(() -> db.stats().leaks() == 1);
              assertThat(kept.isValid(5)).isTrue();
            } catch (SQLException e) {
              throw new IllegalStateException(e);
            }
          });
    }
    assertThat(log.messages(Level.WARNING))
        .singleElement()
        .asString()
        .contains("possible leak", Forgetful.class.getName(), "java.sql.Connection");
  }
}
