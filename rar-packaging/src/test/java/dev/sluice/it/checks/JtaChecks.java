package dev.sluice.it.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Cancellation;
import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Queryable;
import dev.sluice.Rows;
import dev.sluice.Tx;
import dev.sluice.it.harness.Check;
import dev.sluice.it.harness.Lookup;
import jakarta.ejb.EJBException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.UserTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** JTA transactions, and the handles that are opened inside and outside them. */
public class JtaChecks extends PoolChecks {
  private final Database db = Notes.create(db(Pools.WIDE));
  private final Transactions container = Lookup.ejb(Transactions.class);
  private final UserTransaction user = Lookup.userTransaction();

  @Check
  public void aContainerTransactionStoresItsWorkOnlyAtCommit() throws Exception {
    container.required(
        () -> {
          Notes.add(db, 1);
          Notes.add(db, 2);
          assertThat(Worker.start(() -> Notes.stored(db)).result()).isEmpty();
        });
    assertThat(Notes.stored(db)).containsExactly(1, 2);
  }

  @Check
  public void aSystemExceptionRollsBack() {
    assertThatThrownBy(
            () ->
                container.required(
                    () -> {
                      Notes.add(db, 1);
                      Notes.add(db, 1);
                    }))
        .isInstanceOf(EJBException.class)
        .hasCauseInstanceOf(DatabaseException.class);
    assertThat(Notes.stored(db)).isEmpty();
  }

  @Check
  public void aUserTransactionCommitsOrRollsBack() throws Exception {
    user.begin();
    Notes.add(db, 1);
    user.commit();
    user.begin();
    Notes.add(db, 2);
    user.rollback();
    Notes.add(db, 3);
    assertThat(Worker.start(() -> Notes.stored(db)).result()).containsExactly(1, 3);
  }

  @Check
  public void everyHandleInATransactionSharesItsOneConnection() throws Exception {
    Database single = Notes.create(db(Pools.ONE));
    container.rolledBack(
        () -> {
          try (Conn conn = single.conn();
              Connection first = single.getConnection();
              Connection second = single.getConnection();
              Rows rows = single.query("select session_id()")) {
            Notes.add(conn, 1);
            Notes.addByJdbc(first, 2);
            Notes.addByJdbc(second, 3);
            assertThat(rows.next()).isTrue();
            assertThat(rows.get(1, Integer.class)).isEqualTo(Notes.session(conn));
          }
          assertThat(Notes.stored(single)).containsExactly(1, 2, 3);
          assertThat(single.stats().inUse()).isOne();
        });
    assertThat(Notes.stored(single)).isEmpty();
  }

  @Check
  public void requiresNewCommitsOnItsOwnConnection() throws Exception {
    container.rolledBack(
        () -> {
          Notes.add(db, 1);
          int outer = Notes.session(db);
          container.requiresNew(
              () -> {
                assertThat(Notes.session(db)).isNotEqualTo(outer);
                Notes.add(db, 2);
              });
          assertThat(Notes.session(db)).isEqualTo(outer);
          Notes.add(db, 3);
        });
    assertThat(Notes.stored(db)).containsExactly(2);
  }

  @Check
  public void nothingButJtaEndsAJtaTransaction() throws Exception {
    container.required(
        () -> {
          Notes.add(db, 1);
          try (Connection jdbc = db.getConnection()) {
            assertThatThrownBy(db::begin).hasMessageContaining("JTA");
            assertThatThrownBy(() -> db.inTransaction(tx -> 0)).hasMessageContaining("JTA");
            assertThatThrownBy(jdbc::commit).hasMessageContaining("JTA");
            assertThatThrownBy(jdbc::rollback).hasMessageContaining("JTA");
            assertThatThrownBy(() -> jdbc.setAutoCommit(true)).hasMessageContaining("JTA");
          }
          assertThat(Worker.start(() -> Notes.stored(db)).result()).isEmpty();
        });
    assertThat(Notes.stored(db)).containsExactly(1);
  }

  @Check
  public void aStatefulBeanKeepsOneSessionAcrossTransactions() throws Exception {
    Session bean = Lookup.ejb(Session.class);
    bean.keep(db);
    try {
      int session = bean.committed(Notes::session);
      bean.committed(conn -> Notes.add(conn, 1));
      bean.rolledBack(conn -> Notes.add(conn, 2));
      bean.outside(conn -> Notes.add(conn, 3));
      assertThat(Notes.stored(db)).containsExactly(1, 3);
      assertThat(bean.<Boolean>committed(conn -> Notes.session(conn) == Notes.session(db)))
          .isTrue();
      assertThat(Notes.session(db)).isNotEqualTo(session);
      assertThat(bean.<Integer>outside(Notes::session)).isEqualTo(session);
      assertThat(db.stats().inUse()).isOne();
    } finally {
      bean.end();
    }
  }

  @Check
  public void aStatefulBeansConnTakesPartInTwoPhaseCommits() {
    Database left = Notes.create(db(TwoPhaseChecks.LEFT));
    Database right = Notes.create(db(TwoPhaseChecks.RIGHT));
    Session bean = Lookup.ejb(Session.class);
    bean.keep(left);
    try {
      bean.committed(conn -> Notes.add(right, 1) + Notes.add(conn, 1));
      bean.rolledBack(conn -> Notes.add(right, 2) + Notes.add(conn, 2));
    } finally {
      bean.end();
    }
    assertThat(Notes.stored(left)).containsExactly(1);
    assertThat(Notes.stored(right)).containsExactly(1);
  }

  @Check
  public void aStatefulBeansConnNeverRunsBesideAnotherLocalPool() {
    Database other = Notes.create(db(Pools.OTHER_WIDE));
    Session bean = Lookup.ejb(Session.class);
    bean.keep(db);
    try {
      bean.rolledBack(
          conn ->
              assertThatThrownBy(
                      () -> {
                        Notes.add(other, 1);
                        Notes.add(conn, 1);
                      })
                  .isInstanceOf(DatabaseException.class));
    } finally {
      bean.end();
    }
    assertThat(Notes.stored(db)).isEmpty();
    assertThat(Notes.stored(other)).isEmpty();
  }

  @Check
  public void afterATimeoutNothingRunsAndNothingIsStored() throws Exception {
    user.setTransactionTimeout(1);
    user.begin();
    user.setTransactionTimeout(0);
    try (Connection jdbc = db.getConnection()) {
      Notes.add(db, 1);
      await().until(() -> user.getStatus() != Status.STATUS_ACTIVE);
      assertThatThrownBy(() -> Notes.add(db, 2)).isInstanceOf(DatabaseException.class);
      assertThatThrownBy(() -> Notes.addByJdbc(jdbc, 3)).isInstanceOf(SQLException.class);
    } finally {
      assertThatThrownBy(user::commit).isInstanceOf(RollbackException.class);
    }
    Notes.add(db, 4);
    assertThat(Notes.stored(db)).containsExactly(4);
  }

  @Check
  public void aHandleOpenedBeforeBeginJoinsAndThenLeaves() throws Exception {
    try (Conn conn = db.conn()) {
      user.begin();
      Notes.add(conn, 1);
      assertThat(Notes.session(db)).isEqualTo(Notes.session(conn));
      user.rollback();
      user.begin();
      Notes.add(conn, 2);
      user.commit();
      Notes.add(conn, 3);
      assertThat(Notes.stored(db)).containsExactly(2, 3);
    }
  }

  @Check
  public void aHandleOpenedBeforeBeginIsTheTransactionsThoughAnotherCallComesFirst()
      throws Exception {
    try (Conn conn = db.conn()) {
      user.begin();
      try {
        Notes.add(db, 1);
        assertThat(Notes.stored(conn)).containsExactly(1);
      } finally {
        user.rollback();
      }
    }
    assertThat(Notes.stored(db)).isEmpty();
  }

  @Check
  public void aHandlePassedIntoAnotherBeanNeverRunsOutsideItsTransaction() throws Exception {
    try (Conn conn = db.conn();
        Connection jdbc = db.getConnection()) {
      container.rolledBack(() -> joinsOrSaysWhy(() -> Notes.add(conn, 1)));
      container.rolledBack(() -> joinsOrSaysWhy(() -> Notes.addByJdbc(jdbc, 2)));
      Notes.add(conn, 3);
    }
    assertThat(Notes.stored(db)).containsExactly(3);
  }

  @Check
  public void aConnWithAnOpenTxCannotJoin() throws Exception {
    try (Conn conn = db.conn();
        Tx tx = conn.begin()) {
      Notes.add(tx, 1);
      assertThatThrownBy(
              () -> {
                user.begin();
                Notes.add(conn, 2);
              })
          .hasStackTraceContaining("Tx");
      rollBackIfBegun();
    }
    assertThat(Notes.stored(db)).isEmpty();
  }

  @Check
  public void twoConnectionsOpenedBeforeBeginNeverSplitTheTransaction() throws Exception {
    try (Connection first = db.getConnection();
        Connection second = db.getConnection()) {
      // A server may refuse the second local resource at begin.
      joinsOrSaysWhy(
          () -> {
            user.begin();
            joinsOrSaysWhy(() -> Notes.addByJdbc(first, 1));
            joinsOrSaysWhy(() -> Notes.addByJdbc(second, 2));
          });
      rollBackIfBegun();
      assertThat(Notes.stored(db)).isEmpty();
      Notes.addByJdbc(first, 3);
      Notes.addByJdbc(second, 4);
      assertThat(Notes.stored(db)).containsExactly(3, 4);
    }
  }

  @Check
  public void aSecondLocalPoolInATransactionAsksForXa() throws Exception {
    Database other = Notes.create(db(Pools.OTHER_WIDE));
    Optional<Exception> failure =
        container.attempt(
            () -> {
              Notes.add(db, 1);
              Notes.add(other, 1);
            });
    assertThat(failure.orElseThrow())
        .isInstanceOf(DatabaseException.class)
        .hasMessageContaining("xa=true");
    assertThat(Notes.stored(db)).isEmpty();
    assertThat(Notes.stored(other)).isEmpty();
  }

  /**
   * Payara still counts the closed handle as the bean's, and enlists its connection whoever holds
   * it. While a stranger does, the bean's work may be refused, but the two must never mix.
   */
  @Check
  public void aHandleClosedOnAnotherThreadDrawsNoStrangerIntoLaterTransactions() throws Exception {
    Session bean = Lookup.ejb(Session.class);
    Conn handedOver = bean.keepOutside(db);
    Worker.start(Executors.callable(handedOver::close)).result();
    try (Conn stranger = Worker.start(db::conn).result()) {
      bean.rolledBack(
          unused -> {
            joinsOrSaysWhy(() -> Notes.add(db, 1));
            return onAnotherThread(() -> Notes.add(stranger, 2));
          });
      try (Tx strangers = stranger.begin()) {
        Notes.add(strangers, 3);
        bean.committed(unused -> onAnotherThread(() -> Notes.add(strangers, 4)));
      }
      assertThat(Notes.stored(stranger)).containsExactly(2);
    }
    bean.rolledBack(unused -> Notes.add(db, 5));
    bean.committed(unused -> Notes.add(db, 6));
    bean.end();
    assertThat(Notes.stored(db)).containsExactly(2, 6);
  }

  @Check
  public void aBeanWhoseTxWasCancelledLaterCommitsBesideAStrangersTx() throws Exception {
    commitBeside(
        work ->
            db.inTransaction(
                tx -> {
                  work.accept(tx);
                  return true;
                }));
  }

  @Check
  public void aBeanWhoseTxWasCancelledLaterCommitsBesideAStrangersJtaTransaction()
      throws Exception {
    commitBeside(work -> container.required(() -> work.accept(db)));
  }

  private interface Stranger {
    void inTransaction(Consumer<Queryable> work) throws Exception;
  }

  /** Sluice closes a cancelled Tx on a thread of its own, though the bean did nothing wrong. */
  private void commitBeside(Stranger stranger) throws Exception {
    Session bean = Lookup.ejb(Session.class);
    bean.outside(
        unused -> {
          Cancellation cancellation = Cancellation.create();
          try (Tx tx = db.with(cancellation).begin()) {
            cancellation.cancel();
            await().until(() -> db.stats().inUse() == 0);
            return tx;
          }
        });
    CountDownLatch holds = new CountDownLatch(1);
    Consumer<Queryable> slowWork =
        tx -> {
          Notes.add(tx, 1);
          holds.countDown();
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
          Notes.add(tx, 2);
        };
    Worker<Boolean> other =
        Worker.start(
            () -> {
              stranger.inTransaction(slowWork);
              return true;
            });
    holds.await();
    bean.committed(unused -> Notes.add(db, 3));
    other.result();
    bean.rolledBack(unused -> Notes.add(db, 4));
    assertThat(Notes.stored(db)).containsExactly(1, 2, 3);
  }

  private static <T> T onAnotherThread(Callable<T> call) {
    try {
      return Worker.start(call).result();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static void joinsOrSaysWhy(Transactions.Work work) {
    try {
      work.run();
    } catch (Exception e) {
      assertThat(e).hasStackTraceContaining(" transaction");
    }
  }

  private void rollBackIfBegun() throws SystemException {
    if (user.getStatus() != Status.STATUS_NO_TRANSACTION) {
      user.rollback();
    }
  }
}
