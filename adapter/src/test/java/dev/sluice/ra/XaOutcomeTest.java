package dev.sluice.ra;

import static dev.sluice.ra.CuedDriver.BEFORE;
import static dev.sluice.ra.CuedDriver.CALLS;
import static dev.sluice.ra.CuedDriver.CUES;
import static dev.sluice.ra.CuedDriver.throwing;
import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.Conn;
import dev.sluice.Database;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A branch ends the way that its transaction manager is told. */
class XaOutcomeTest extends OnFakePool {
  private static final Xid XID = FakeTransactions.xid(-1);

  private final Database xa = cued("xa=true", "connectTimeout=300ms");

  /** Writes in a branch that the test itself then drives. */
  private XAResource branch() {
    pool.enlists = false;
    pool.onLend = connection -> connection.getXAResource().start(XID, XAResource.TMNOFLAGS);
    jta.begin();
    Conn conn = xa.conn();
    conn.exec(INSERT, 7);
    jta.suspend();
    pool.onLend = connection -> {};
    open = conn;
    return ((SluiceManagedConnection) pool.all.get(0)).getXAResource();
  }

  private Conn open;

  @AfterEach
  void close() {
    if (open != null) {
      open.close();
    }
  }

  private static Consumer<XAException> hasCode(int code) {
    return e -> assertThat(e.errorCode).isEqualTo(code);
  }

  @Test
  void aRollbackDuringPrepareRollsBackAndTheNextWriteIsStored() throws Exception {
    XAResource resource = branch();
    Gate preparing = new Gate();
    BEFORE.put("xa.prepare", preparing);
    Caller<Throwable> prepare = new Caller<>(() -> catchThrowable(() -> resource.prepare(XID)));
    preparing.awaitCaller();
    Caller<Throwable> rollback =
        new Caller<>(() -> catchThrowable(() -> resource.rollback(XID))).blocked();
    preparing.open();
    prepare.result();
    assertThat(rollback.result()).isNull();
    open.close();

    xa.exec(INSERT, 8);
    assertThat(stored()).containsExactly(1, 2, 8);
  }

  @Test
  void aReadOnlyVoteAfterARealPrepareIsNotBelieved() throws Exception {
    XAResource resource = branch();
    CUES.put("isReadOnly", () -> true);
    CUES.put("xa.prepare", () -> XAResource.XA_RDONLY);
    CUES.put("xa.recover", () -> new Xid[] {XID});
    assertThat(resource.prepare(XID)).isEqualTo(XAResource.XA_OK);
    resource.commit(XID, false);
    assertThat(stored()).containsExactly(1, 2, 7);
  }

  @ParameterizedTest
  @ValueSource(
      ints = {
        XAException.XAER_RMERR,
        XAException.XA_HEURCOM,
        XAException.XA_HEURRB,
        XAException.XA_HEURMIX,
        XAException.XA_HEURHAZ
      })
  void theOutcomeOfASecondPhaseReachesTheManager(int code) throws Exception {
    XAResource resource = branch();
    resource.prepare(XID);
    CUES.put("xa.commit", throwing(new XAException(code)));
    assertThatThrownBy(() -> resource.commit(XID, false))
        .isInstanceOfSatisfying(XAException.class, hasCode(code));
  }

  @ParameterizedTest
  @ValueSource(ints = {XAException.XAER_RMERR, XAException.XA_HEURRB, XAException.XA_HEURMIX})
  void theOutcomeOfARecoveredCommitReachesTheManager(int code) throws Exception {
    XAResource resource =
        ((SluiceManagedConnectionFactory)
                server.factory("xa=true", "xaDataSourceClass=" + CuedDriver.Xa.class.getName()))
            .createManagedConnection(null, null)
            .getXAResource();
    CUES.put("xa.recover", () -> CALLS.contains("xa.commit") ? new Xid[0] : new Xid[] {XID});
    CUES.put("xa.commit", throwing(new XAException(code)));
    assertThatThrownBy(() -> resource.commit(XID, false))
        .isInstanceOfSatisfying(XAException.class, hasCode(code));
  }

  @ParameterizedTest
  @ValueSource(ints = {XAException.XA_HEURCOM, XAException.XA_HEURRB, XAException.XA_HEURMIX})
  void aHeuristicOutcomeOfOnePhaseOrARollbackReachesTheManager(int code) throws Exception {
    XAResource resource = branch();
    boolean commits = code != XAException.XA_HEURCOM;
    CUES.put(commits ? "xa.commit" : "xa.rollback", throwing(new XAException(code)));
    assertThatThrownBy(
            () -> {
              if (commits) {
                resource.commit(XID, true);
              } else {
                resource.prepare(XID);
                resource.rollback(XID);
              }
            })
        .isInstanceOfSatisfying(XAException.class, hasCode(code));
    resource.forget(XID);
    assertThat(CALLS).contains("xa.forget");
  }

  @Test
  void aLastingFailureEndsRecoveryAndNamesItsCause() throws Exception {
    XAResource resource = branch();
    resource.rollback(XID);
    XAException denied = new XAException(XAException.XAER_RMFAIL);
    denied.initCause(new SQLException("you need the XA_RECOVER_ADMIN privilege", "42000"));
    CUES.put("xa.recover", throwing(denied));
    Caller<Throwable> recovery =
        new Caller<>(() -> catchThrowable(() -> resource.recover(XAResource.TMSTARTRSCAN)));
    assertThat(recovery.get(5, TimeUnit.SECONDS))
        .isInstanceOfSatisfying(XAException.class, hasCode(XAException.XAER_RMERR))
        .hasMessageContaining("XA_RECOVER_ADMIN");
  }

  @ParameterizedTest
  @ValueSource(strings = {"xa.prepare", "xa.commit", "xa.rollback"})
  void aBranchIsFinishedThoughTheDriverThrowsAnUncheckedException(String failing) throws Exception {
    XAResource resource = branch();
    String decision = failing.equals("xa.commit") ? "xa.commit" : "xa.rollback";
    AtomicBoolean isPrepared = new AtomicBoolean();
    BEFORE.put("xa.prepare", () -> isPrepared.getAndSet(true));
    CUES.put("xa.recover", () -> isPrepared.get() ? new Xid[] {XID} : new Xid[0]);
    // A rollback fails on the branch's own connection, and then once more in the background.
    int failures = failing.equals("xa.rollback") ? 2 : 1;
    AtomicInteger tries = new AtomicInteger();
    CUES.put(failing, throwing(new IllegalStateException("a bug in the driver")));
    CUES.put(
        decision,
        () -> {
          if (tries.incrementAndGet() <= failures) {
            throw new IllegalStateException("a bug in the driver");
          }
          return isPrepared.getAndSet(false);
        });

    if (failing.equals("xa.prepare")) {
      assertThatThrownBy(() -> resource.prepare(XID))
          .isInstanceOfSatisfying(XAException.class, hasCode(XAException.XA_RBROLLBACK));
    } else if (failing.equals("xa.commit")) {
      resource.prepare(XID);
      resource.commit(XID, false);
    } else {
      resource.prepare(XID);
      resource.rollback(XID);
    }
    await().until(() -> !isPrepared.get());
  }
}
