package dev.sluice.ra;

import static dev.sluice.ra.CuedDriver.BEFORE;
import static dev.sluice.ra.CuedDriver.CUES;
import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.OnFakeServer;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ManagedConnection;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import javax.tools.ToolProvider;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A prepared branch whose link has gone is finished, whatever has changed since. */
class InDoubtTest extends OnFakeServer {
  private static final Xid XID = FakeTransactions.xid(1);

  private final AtomicInteger finished = new AtomicInteger();
  private final AtomicInteger refusedLogins = new AtomicInteger();

  @BeforeEach
  void prepareABranch() {
    CUES.put("xa.recover", () -> finished.get() == 0 ? new Xid[] {XID} : new Xid[0]);
    CUES.put("xa.commit", finished::incrementAndGet);
    CUES.put("xa.rollback", finished::incrementAndGet);
  }

  private ManagedConnection connection(String... properties) throws ResourceException {
    return factory(properties).createManagedConnection(null, Request.USUAL);
  }

  private SluiceManagedConnectionFactory factory(String... properties) {
    SluiceManagedConnectionFactory factory = server.factory(properties);
    factory.typed().put("xa", "true");
    factory.typed().putIfAbsent("xaDataSourceClass", CuedDriver.Xa.class.getName());
    return factory;
  }

  private void takeTheDatabaseDown() {
    BEFORE.put(
        "connect",
        () -> {
          throw new IOException("refusal " + refusedLogins.incrementAndGet());
        });
  }

  @Test
  void byOneBackgroundLoopHoweverOftenTheServerAsks() throws Exception {
    XAResource resource = connection().getXAResource();
    takeTheDatabaseDown();
    for (int ask = 0; ask < 10; ask++) {
      resource.rollback(XID);
    }
    AtomicInteger logins = new AtomicInteger();
    BEFORE.put("connect", logins::incrementAndGet);
    await().until(() -> finished.get() > 0);

    // Another round of the same delay, after which any other loop has had its turn.
    takeTheDatabaseDown();
    resource.rollback(XID);
    await().until(() -> refusedLogins.get() > 11);
    assertThat(logins).hasValue(1);
  }

  /** A database may lock an account after ten wrong passwords. */
  @Test
  void withAWrongLoginOnlyAfterThatHasBeenSeenToWork() throws Exception {
    SluiceManagedConnectionFactory factory = factory("connectTimeout=200ms");
    XAResource resource = factory.createManagedConnection(null, Request.USUAL).getXAResource();
    BEFORE.put(
        "connect",
        () -> {
          throw new SQLException("refusal " + refusedLogins.incrementAndGet(), "28000");
        });
    for (int ask = 0; ask < 6; ask++) {
      server.advance(Duration.ofMinutes(1));
      assertThatThrownBy(() -> resource.commit(XID, false))
          .hasMessageContaining("check the user and password");
    }
    assertThat(refusedLogins).hasValue(4);

    BEFORE.remove("connect");
    // As the console's Ping does.
    factory.createManagedConnection(null, null).destroy();
    await().until(() -> finished.get() == 1);
  }

  @Test
  void withADriverThatOnlyTheApplicationSees(@TempDir Path lib) throws Exception {
    Path source =
        Files.writeString(
            lib.resolve("Own.java"), "public class Own extends dev.sluice.ra.CuedDriver.Xa {}");
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()))
        .isZero();
    XAResource resource = connection("xaDataSourceClass=Own").getXAResource();
    takeTheDatabaseDown();
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try (URLClassLoader application = new URLClassLoader(new URL[] {lib.toUri().toURL()}, usual)) {
      thread.setContextClassLoader(application);
      resource.rollback(XID);
      thread.setContextClassLoader(usual);
      BEFORE.remove("connect");
      await().until(() -> finished.get() == 1);
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  @Test
  void underThePoolsNewPropertiesIfTheBranchIsThere() throws Exception {
    SluiceManagedConnectionFactory outdated = factory("password=outdated", "connectTimeout=1s");
    FakeServer.Definition definition = server.define(outdated, 8);
    ManagedConnection old = outdated.createManagedConnection(null, Request.USUAL);
    definition.factory = factory();

    old.getXAResource().commit(XID, false);
    assertThat(finished).hasValue(1);

    // That the new database does not list a branch says nothing of the old one.
    assertThatThrownBy(() -> old.getXAResource().commit(XID, false))
        .isInstanceOfSatisfying(
            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_RMFAIL));
  }
}
