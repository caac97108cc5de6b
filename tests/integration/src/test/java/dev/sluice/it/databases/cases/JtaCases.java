package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Demarcation.JTA_LOCAL;
import static dev.sluice.it.databases.rig.Demarcation.ONE_PHASE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Queryable;
import dev.sluice.Stmt;
import dev.sluice.it.databases.rig.ContainerTransactions;
import dev.sluice.it.databases.rig.Demarcation;
import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Load;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.databases.rig.Transaction;
import dev.sluice.it.harness.CapturedLog;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.runner.Case;
import jakarta.ejb.EJBException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;

/** Nothing that runs inside a JTA transaction escapes it. */
public class JtaCases {
  private static final String WRITE = "insert into entry values (2)";

  /** What a caller can open before a transaction and use inside it. */
  public enum Handle {
    CONN,
    TX,
    STMT_OF_DATABASE,
    STMT_OF_CONN,
    CONNECTION,
    PREPARED_STATEMENT
  }

  /** Where the transaction begins, seen from the code that opened the handle. */
  public enum Component {
    SAME,
    ANOTHER_EJB
  }

  /** When a handle is closed. */
  public enum Closed {
    BEFORE_THE_FIRST_STATEMENT,
    BEFORE_THE_COMMIT,
    AFTER_THE_COMMIT
  }

  @Case(
      on = Engine.POSTGRES,
      under = {JTA_LOCAL, ONE_PHASE})
  public void aViolationThatABeanHasCaughtIsLoggedAsTheReasonForTheRollback(
      Site site, Face face, Demarcation demarcation) throws Exception {
    Sql sql = face.on(site.pool(demarcation.purpose()));
    Callable<Throwable> catchIt =
        () -> {
          sql.exec(WRITE);
          return face.assertFails(() -> sql.exec(WRITE));
        };
    try (CapturedLog log = new CapturedLog()) {
      assertThatThrownBy(() -> Lookup.ejb(ContainerTransactions.class).committing(catchIt))
          .isInstanceOf(EJBException.class);
      assertThat(log.messages(Level.WARNING))
          .singleElement()
          .asString()
          .contains("UniqueViolationException", "nested");
    }
    assertThat(site.entries()).isEmpty();
  }

  @Case(under = {JTA_LOCAL, ONE_PHASE})
  public void autoCommitSwitchedOffInsideLastsAsLongAsItsHandle(
      Site site, Demarcation demarcation, Closed closed) throws Exception {
    Database pool = site.pool(demarcation.purpose());
    UserTransaction jta = Lookup.userTransaction();
    jta.begin();
    Connection connection = site.closing(pool.getConnection());
    connection.setAutoCommit(false);
    if (closed == Closed.BEFORE_THE_FIRST_STATEMENT) {
      connection.close();
    }
    pool.exec("insert into entry values (1)");
    if (closed == Closed.BEFORE_THE_COMMIT) {
      connection.close();
    }
    assertThat(site.entries()).isEmpty();
    jta.commit();

    if (closed == Closed.AFTER_THE_COMMIT) {
      connection.prepareStatement(WRITE).executeUpdate();
      connection.rollback();
      connection.close();
    }
    pool.exec("insert into entry values (3)");
    assertThat(site.entries()).containsExactly(1L, 3L);
  }

  @Case(under = {JTA_LOCAL, ONE_PHASE})
  public void statementsAfterATimeoutFailAndNothingIsCommitted(Site site, Demarcation demarcation)
      throws Exception {
    Database pool = site.pool(demarcation.purpose());
    Lookup.userTransaction().setTransactionTimeout(2);
    Transaction tx = new Transaction(site, Face.API, demarcation);
    Session conn = site.closing(Face.API.open(pool));
    Session connection = site.closing(Face.JDBC.open(pool));
    awaitTimeout();

    Face.API.assertFails(() -> conn.exec(WRITE));
    Face.JDBC.assertFails(() -> connection.exec(WRITE));
    for (Face face : Face.values()) {
      face.assertFails(() -> face.on(pool).exec(WRITE));
    }
    tx.assertCommitIsRefused();
  }

  @Case(under = {JTA_LOCAL, ONE_PHASE})
  public void aFirstStatementAfterATimeoutIsNotAutoCommitted(Site site, Demarcation demarcation)
      throws Exception {
    Database pool = site.pool(demarcation.purpose());
    UserTransaction jta = Lookup.userTransaction();
    jta.setTransactionTimeout(1);
    jta.begin();
    awaitTimeout();

    for (Face face : Face.values()) {
      face.assertFails(() -> face.on(pool).exec(WRITE));
    }
    assertThatThrownBy(jta::commit).isInstanceOf(RollbackException.class);
    assertThat(site.entries()).isEmpty();
  }

  @Case(under = {JTA_LOCAL, ONE_PHASE})
  public void aHandleFromOutsideJoinsOrSaysWhyNot(
      Site site, Demarcation demarcation, Handle handle, Component component) throws Exception {
    Callable<?> write = open(site, site.pool(demarcation.purpose()), handle);
    UserTransaction jta = Lookup.userTransaction();

    Throwable refusal;
    if (component == Component.SAME) {
      jta.begin();
      refusal = catchThrowable(write::call);
      jta.rollback();
    } else {
      refusal =
          Lookup.ejb(ContainerTransactions.class).rollingBack(() -> catchThrowable(write::call));
    }

    // Payara enlists only what the same component holds, and a Tx is another transaction.
    // A Stmt of the Database holds nothing, and borrows at each call.
    if (handle == Handle.STMT_OF_DATABASE || (component == Component.SAME && handle != Handle.TX)) {
      assertThat(refusal).isNull();
    } else if (component == Component.SAME) {
      assertThat(refusal).hasMessageContaining("an open transaction of its own");
    } else {
      boolean jdbc = handle == Handle.CONNECTION || handle == Handle.PREPARED_STATEMENT;
      assertThat(refusal)
          .isInstanceOf(jdbc ? SQLException.class : DatabaseException.class)
          .hasMessageContaining("the server has not enlisted it");
    }
    assertThat(site.entries()).isEmpty();
  }

  @Case(under = {JTA_LOCAL, ONE_PHASE})
  public void concurrentTransactionsNeverShareASession(Site site, Demarcation demarcation)
      throws Exception {
    Database pool = site.pool(demarcation.purpose());
    UserTransaction jta = Lookup.userTransaction();
    Map<Long, Long> owners = new ConcurrentHashMap<>();
    Set<Long> committed = ConcurrentHashMap.newKeySet();

    Load.Step step =
        (id, random) -> {
          boolean timesOut = id % 150 == 20;
          Sql sql = Face.alternating(id).on(pool);
          jta.setTransactionTimeout(timesOut ? 1 : 0);
          jta.begin();
          try {
            long session = sql.number(site.engine().sessionId());
            assertThat(owners.putIfAbsent(session, id)).as("the session's other owner").isNull();
            try {
              sql.exec("insert into entry values (?)", id);
              assertThat(sql.number(site.engine().sessionId())).isEqualTo(session);
              if (timesOut) {
                awaitTimeout();
                sql.exec("insert into entry values (?)", -id);
              }
            } finally {
              owners.remove(session);
            }
            if (random.nextBoolean()) {
              jta.commit();
              committed.add(id);
            }
          } catch (DatabaseException | SQLException e) {
            if (!timesOut) {
              throw e;
            }
          } finally {
            if (jta.getStatus() != Status.STATUS_NO_TRANSACTION) {
              jta.rollback();
            }
          }
        };
    try (Load load = new Load(site, 12, step)) {
      await().atMost(Duration.ofMinutes(1)).until(() -> load.reached(400));
    }

    assertThat(site.entries()).isNotEmpty().containsExactlyInAnyOrderElementsOf(committed);
  }

  private static void awaitTimeout() {
    UserTransaction jta = Lookup.userTransaction();
    await().until(() -> jta.getStatus() != Status.STATUS_ACTIVE);
  }

  private static Callable<?> open(Site site, Database pool, Handle handle) throws SQLException {
    return switch (handle) {
      case CONN -> writeOn(site.closing(pool.conn()));
      case TX -> writeOn(site.closing(pool.begin()));
      case STMT_OF_DATABASE -> writeWith(site.closing(pool.prepare(WRITE)));
      case STMT_OF_CONN -> writeWith(site.closing(pool.conn()).prepare(WRITE));
      case CONNECTION -> {
        Session session = site.closing(Face.JDBC.open(pool));
        yield () -> session.exec(WRITE);
      }
      case PREPARED_STATEMENT -> {
        PreparedStatement statement = site.closing(pool.getConnection()).prepareStatement(WRITE);
        yield statement::executeUpdate;
      }
    };
  }

  private static Callable<?> writeOn(Queryable handle) {
    return () -> handle.exec(WRITE);
  }

  private static Callable<?> writeWith(Stmt statement) {
    return statement::exec;
  }
}
