package dev.sluice.ra;

import dev.sluice.Database;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Jta;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.ServerHandle;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import dev.sluice.internal.pool.Waiter;
import dev.sluice.internal.server.PoolDefinition;
import dev.sluice.internal.server.ServerProfile;
import dev.sluice.internal.sql.AbstractDatabase;
import dev.sluice.internal.sql.Origin;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import java.util.Map;
import java.util.Timer;
import java.util.concurrent.Executor;

/**
 * A running adapter with one pool, whose timer and workers are its test's. The scenarios in {@code
 * dev.sluice.schedules} reach the adapter only through this class, the API and the SPI.
 */
public final class SteppedAdapter {
  private final SluiceResourceAdapter adapter = new SluiceResourceAdapter();
  private final SluiceManagedConnectionFactory factory = new SluiceManagedConnectionFactory();
  private final Database database;
  private volatile int serversMaximum = 4;

  public SteppedAdapter(
      Map<String, String> properties,
      ConnectionManager manager,
      TransactionSynchronizationRegistry registry,
      Timer timer,
      Executor workers)
      throws ResourceException {
    WorkManager workManager =
        FakeServer.stub(
            WorkManager.class,
            (method, args) -> {
              workers.execute((Work) args[0]);
              return null;
            });
    BootstrapContext context =
        FakeServer.stub(
            BootstrapContext.class,
            (method, args) ->
                switch (method) {
                  case "getWorkManager" -> workManager;
                  case "createTimer" -> timer;
                  case "getTransactionSynchronizationRegistry" -> registry;
                  default -> throw new UnsupportedOperationException(method);
                });
    adapter.start(context, () -> 0, new ShowsDefinition());
    factory.typed().putAll(properties);
    factory.setResourceAdapter(adapter);
    database = (Database) factory.createConnectionFactory(manager);
  }

  private final class ShowsDefinition extends ServerProfile implements PoolDefinition {
    @Override
    public PoolDefinition definitionOf(ManagedConnectionFactory any, ConnectionManager manager) {
      return this;
    }

    @Override
    public ManagedConnectionFactory factory() {
      return factory;
    }

    @Override
    public int maxSize() {
      return serversMaximum;
    }

    @Override
    public long maxWait() {
      return 0;
    }
  }

  public Database database() {
    return database;
  }

  /** Returns a way to the same pool that borrows as {@link Database#open} does. */
  public Database withoutServer() throws SQLException {
    Origin.Pooled origin =
        new Origin.Pooled(new NoServer(new Lender(factory.pool().pool(), new Jta(null), true)));
    return new AbstractDatabase() {
      @Override
      protected Origin.Pooled origin() {
        return origin;
      }
    };
  }

  private record NoServer(Lender lender) implements ConnectionSource {
    @Override
    public boolean isTransactional() {
      return false;
    }

    @Override
    public ServerHandle allocate(Waiter waiter, Credentials login, Asking how) {
      return new ServerHandle.Unmanaged(lender, login);
    }

    @Override
    public boolean bringsPoolsLogin(boolean besideSignOn) {
      return true;
    }
  }

  public void retireConnections() throws SQLException {
    factory.pool().pool().evictor().retireAll();
  }

  public int serversMaximum() {
    return serversMaximum;
  }

  /** Changes the server's maximum pool size, which the adapter sees at its next tick. */
  public void setServersMaximum(int size) {
    serversMaximum = size;
  }

  /** Returns how many turns are taken. */
  public int turns() throws SQLException {
    return factory.pool().pool().waitQueue().slots();
  }

  /** Drains the pool, and returns whether it is drained at once. */
  public boolean drain() throws SQLException {
    Pool pool = factory.pool().pool();
    pool.suspend(Suspension.State.DRAINING);
    return pool.isEmpty();
  }

  public void resume() throws SQLException {
    factory.pool().pool().suspend(Suspension.State.RUNNING);
  }

  /** Takes a turn as a borrower does, and returns false if its wait for one has ended first. */
  public boolean takeTurn() throws SQLException {
    Pool pool = factory.pool().pool();
    try {
      pool.waitQueue().acquire(pool.unseen(Deadline.NONE));
      return true;
    } catch (SQLException interrupted) {
      return false;
    }
  }

  public void leave() throws SQLException {
    factory.pool().pool().waitQueue().release();
  }

  public void stop() {
    adapter.stop();
  }
}
