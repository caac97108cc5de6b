package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Demarcation.HANDLE;
import static dev.sluice.it.databases.rig.Demarcation.JTA_LOCAL;
import static dev.sluice.it.databases.rig.Demarcation.ONE_PHASE;
import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.Isolation;
import dev.sluice.Queryable;
import dev.sluice.TxOptions;
import dev.sluice.it.databases.rig.BeanManaged;
import dev.sluice.it.databases.rig.CdiTransactions;
import dev.sluice.it.databases.rig.ContainerTransactions;
import dev.sluice.it.databases.rig.Demarcation;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Link;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.databases.rig.Transaction;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.runner.Case;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;

/** A write is stored as it was given, or its caller hears why not. */
public class WriteEdgeCases {
  private static final String WRITE = "insert into entry values (1)";

  @Case(on = {POSTGRES, MARIADB})
  public void aBranchThatIsFlaggedReadOnlyCommitsWithItsPartner(Site site) throws Exception {
    UserTransaction jta = Lookup.userTransaction();
    jta.begin();
    site.partner().pool(Purpose.XA).exec(WRITE);
    try (Connection flagged = site.pool(Purpose.XA).getConnection()) {
      flagged.setReadOnly(true);
      new JdbcSession(flagged).exec(WRITE);
    }
    jta.commit();
    assertThat(site.entries()).containsExactly(1L);
    assertThat(site.partner().entries()).containsExactly(1L);
  }

  @Case
  public void aCdiTransactionInsideABeanManagedEjbHoldsItsWrites(Site site, Face face, Link link)
      throws Exception {
    Sql sql = face.on(site.pool(link.purpose()));
    BeanManaged ejb = Lookup.ejb(BeanManaged.class);
    Callable<Object> failing =
        () -> {
          sql.exec(WRITE);
          throw new IOException("changed its mind");
        };
    assertThatThrownBy(() -> ejb.run(() -> CdiTransactions.bean().required(failing)))
        .hasMessage("changed its mind");
    ejb.run(() -> CdiTransactions.bean().required(() -> sql.exec("insert into entry values (2)")));
    assertThat(site.entries()).containsExactly(2L);
  }

  @Case
  public void aNewCdiTransactionInsideAnEjbsCommitsByItself(Site site, Link link) throws Exception {
    Database pool = site.pool(link.purpose());
    Lookup.ejb(ContainerTransactions.class)
        .rollingBack(
            () ->
                pool.exec(WRITE)
                    + CdiTransactions.bean()
                        .requiresNew(() -> pool.exec("insert into entry values (2)")));
    assertThat(site.entries()).containsExactly(2L);
  }

  @Case(under = {HANDLE, JTA_LOCAL})
  public void aCommitBehindDdlIsRefused(Site site, Face face, Demarcation demarcation)
      throws Exception {
    Transaction tx = new Transaction(site, Face.API, demarcation);
    Sql sql = demarcation == HANDLE ? tx.sql() : face.on(site.pool());
    assertThatThrownBy(() -> sql.exec("create table never (i int); commit"))
        .hasMessageContaining("would commit half");
    tx.rollback();
    tx.assertStored();
  }

  @Case(on = {POSTGRES, MARIADB})
  public void anAbortBesideACloseEndsOnlyItsOwnLease(Site site) throws Exception {
    Database pool = site.pool();
    for (int id = 1; id <= 60; id++) {
      Connection first = pool.getConnection();
      CyclicBarrier together = new CyclicBarrier(2);
      Future<?> abort =
          site.inBackground(
              () -> {
                together.await();
                first.abort(Runnable::run);
                return null;
              });
      together.await();
      first.close();
      pool.exec("insert into entry values (?)", id);
      abort.get();
    }
    assertThat(site.entries()).hasSize(60);
  }

  private static String level(Site site, Queryable on) {
    return on.queryRow(
            site.engine()
                .choose(
                    "show transaction_isolation",
                    "select @@tx_isolation",
                    "select isolation_level from information_schema.sessions where session_id = session_id()"),
            String.class)
        .toUpperCase(Locale.ROOT)
        .replaceAll("[ -]", "_");
  }

  @Case
  public void theIsolationOfAConnOutlastsItsTransactions(Site site, Isolation inner) {
    try (Conn conn = site.pool().conn()) {
      conn.raw(
          jdbc -> {
            jdbc.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            return null;
          });
      String inside =
          conn.inTransaction(TxOptions.DEFAULT.withIsolation(inner), tx -> level(site, tx));
      assertThat(inside).isEqualTo(inner == Isolation.DEFAULT ? "SERIALIZABLE" : inner.name());
      assertThat(level(site, conn)).isEqualTo("SERIALIZABLE");
    }
  }

  @Case(on = {POSTGRES, MARIADB})
  public void eachLevelHoldsAfterAResetOfThatLevel(Site site, Isolation level) throws SQLException {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    String usual = level(site, pool);
    String asked = level == Isolation.DEFAULT ? usual : level.name();
    String set =
        site.engine().choose("set session characteristics as", "set session", "")
            + " transaction isolation level ";
    pool.exec(set + asked.replace('_', ' '));
    String inside =
        pool.inTransaction(TxOptions.DEFAULT.withIsolation(level), tx -> level(site, tx));
    assertThat(inside).isEqualTo(asked);
    assertThat(level(site, pool)).isEqualTo(usual);

    pool.exec(set + "serializable");
    try (Conn conn = pool.conn()) {
      conn.raw(
          jdbc -> {
            assertThat(jdbc.getTransactionIsolation())
                .isNotEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            jdbc.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            return null;
          });
      assertThat(level(site, conn)).isEqualTo("SERIALIZABLE");
    }
    assertThat(level(site, pool)).isEqualTo(usual);
  }

  @Case(on = POSTGRES)
  public void aReadOnlyPoolStaysSoAfterAReset(Site site, Face face) throws SQLException {
    Sql sql = face.on(site.poolWithIdle(Purpose.READ_ONLY, 1));
    sql.exec("set work_mem = '8MB'");
    assertThat(face.assertFails(() -> sql.exec(WRITE))).hasMessageContaining("read-only");
  }

  @Case(under = {JTA_LOCAL, ONE_PHASE})
  public void autoCommitThatIsReadAndThenSwitchedOffInJtaStaysOff(
      Site site, Demarcation demarcation) throws Exception {
    UserTransaction jta = Lookup.userTransaction();
    jta.begin();
    try (Connection connection = site.pool(demarcation.purpose()).getConnection()) {
      assertThat(connection.getAutoCommit()).isFalse();
      connection.setAutoCommit(false);
      jta.commit();
      new JdbcSession(connection).exec(WRITE);
      connection.rollback();
    }
    assertThat(site.entries()).isEmpty();
  }
}
