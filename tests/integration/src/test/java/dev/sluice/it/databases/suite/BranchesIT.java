package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.scratch.ScratchServer.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.ra.SluiceManagedConnectionFactory;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** XA branches on a real database, with the test as their transaction manager. */
class BranchesIT {
  /** A server's pool of one entry. */
  @SuppressWarnings("serial") // It is never serialized.
  private static final class OneEntry implements ConnectionManager {
    private ManagedConnection entry;

    @Override
    public Object allocateConnection(
        ManagedConnectionFactory factory, ConnectionRequestInfo request) throws ResourceException {
      entry = entry != null ? entry : factory.createManagedConnection(null, request);
      return entry.getConnection(null, request);
    }

    /** Inserts the branch's number in that branch, and leaves it open. */
    XAResource write(Conn conn, Numbered xid) throws Exception {
      XAResource resource = entry.getXAResource();
      resource.start(xid, XAResource.TMNOFLAGS);
      conn.exec("insert into entry values (?)", xid.number);
      return resource;
    }
  }

  private record Numbered(int number) implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {(byte) number};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  private final OneEntry server = new OneEntry();

  @On(POSTGRES)
  void aOnePhaseCommitThatNoStandbyHasConfirmedHasAnUnknownOutcome(Lab lab) throws Exception {
    lab.createEntries();
    SluiceManagedConnectionFactory pool = lab.closing(new BareServer()).xaPool(lab.url());
    pool.setUser("app");
    pool.setPassword(PASSWORD);
    Database db = (Database) pool.createConnectionFactory(server);
    lab.requireAbsentStandby();

    try (Conn conn = db.conn()) {
      Numbered xid = new Numbered(1);
      XAResource resource = server.write(conn, xid);
      CompletableFuture<Throwable> commit =
          CompletableFuture.supplyAsync(() -> catchThrowable(() -> resource.commit(xid, true)));
      String cancel =
          "select count(pg_cancel_backend(pid)) from pg_stat_activity where wait_event = 'SyncRep' and datname = current_database()";
      await().until(() -> lab.outside().number(cancel) > 0);
      assertThat(commit.join())
          .isInstanceOfSatisfying(
              XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_HEURHAZ));
    }
  }

  @On(MYSQL)
  void aNewUserNeedsTheGrantForRecoveryToo(Lab lab) throws Exception {
    lab.createEntries();
    for (String user : new String[] {"granted", "ungranted"}) {
      lab.server()
          .execute(
              "drop user if exists " + user,
              "create user %s identified by '%s'".formatted(user, PASSWORD),
              "grant all on lab.* to " + user);
    }
    lab.server().execute("grant xa_recover_admin on *.* to granted");
    Path login = Space.FILES.resolve("recovering");
    Files.writeString(login, "user=granted\npassword=" + PASSWORD);
    SluiceManagedConnectionFactory pool = lab.closing(new BareServer()).xaPool(lab.url());
    pool.setCredentialsFile(login.toString());
    Database db = (Database) pool.createConnectionFactory(server);
    commitInTwoPhases(db, new Numbered(1));

    Files.writeString(login, "user=ungranted\npassword=" + PASSWORD);
    await().until(() -> db.queryOne("select user()", String.class).startsWith("ungranted"));
    assertThatThrownBy(() -> commitInTwoPhases(db, new Numbered(2)))
        .hasMessageContaining("XA_RECOVER_ADMIN");
    assertThat(lab.entries()).containsExactly(1L);
  }

  private void commitInTwoPhases(Database db, Numbered xid) throws Exception {
    try (Conn conn = db.conn()) {
      XAResource resource = server.write(conn, xid);
      resource.prepare(xid);
      resource.commit(xid, false);
    }
  }
}
