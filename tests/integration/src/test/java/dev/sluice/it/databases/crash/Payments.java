package dev.sluice.it.databases.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.Database;
import dev.sluice.UniqueViolationException;
import dev.sluice.it.harness.CapturedLog;
import dev.sluice.it.harness.Lookup;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.logging.Level;

/** The part of {@link TwoPhaseTrial} that runs in the server. It uses only standard APIs. */
public class Payments {
  private static final String INSERT = "insert into ledger values (?)";

  private final UserTransaction jta = Lookup.userTransaction();

  /** Writes {@code name} through these pools in one transaction, and returns whether it commits. */
  public boolean pay(String name, String pools) throws Exception {
    write(name, pools);
    return commits();
  }

  /** Does the same, and returns what the commit throws, with its causes. */
  public String failure(String name, String pools) throws Exception {
    write(name, pools);
    StringWriter trace = new StringWriter();
    catchThrowable(jta::commit).printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  /** Does the same, and returns what Sluice warns of as the transaction commits. */
  public String warnings(String name, String pools) throws Exception {
    write(name, pools);
    try (CapturedLog log = new CapturedLog()) {
      jta.commit();
      return String.join("\n", log.messages(Level.WARNING));
    }
  }

  /** Does nothing, and so shows only that the application is loaded. */
  public void answer() {}

  private void write(String name, String pools) throws Exception {
    jta.begin();
    for (String pool : pools.split(",", -1)) {
      switch (pool) {
        case "stranger" -> Strangers.enlistXaResource();
        case "stranger's agent" -> Strangers.enlistLastAgent();
        default -> Lookup.database(pool).exec(INSERT, name);
      }
    }
  }

  /** Writes to both, and goes on after a failure that has ended PostgreSQL's transaction. */
  public boolean swallowAFailure(String name) throws Exception {
    jta.begin();
    Lookup.database("paid").exec(INSERT, name);
    Database paying = Lookup.database("paying");
    paying.exec(INSERT, name);
    assertThatThrownBy(() -> paying.exec("insert into once values (1), (1)"))
        .isInstanceOf(UniqueViolationException.class);
    return commits();
  }

  /** Has a function change each database's session, in a transaction, and looks for that after. */
  public void leaveAMark() throws Exception {
    jta.begin();
    assertThat(Lookup.database("paying").queryOne("select mark()", String.class)).isEqualTo("left");
    assertThat(Lookup.database("paid").queryOne("select mark()", String.class)).isEqualTo("left");
    jta.commit();
    assertThat(
            Lookup.database("paying")
                .queryOne("select coalesce(current_setting('app.mark', true), '')", String.class))
        .isEmpty();
    assertThat(Lookup.database("paid").queryOne("select @mark is null", boolean.class)).isTrue();
  }

  private boolean commits() throws Exception {
    try {
      jta.commit();
      return true;
    } catch (RollbackException e) {
      assertThat(jta.getStatus()).isEqualTo(Status.STATUS_NO_TRANSACTION);
      return false;
    }
  }
}
