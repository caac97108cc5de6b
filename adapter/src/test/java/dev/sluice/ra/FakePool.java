package dev.sluice.ra;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LazyEnlistableConnectionManager;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.security.auth.Subject;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** A server's pool with no maximum, which lends the managed connection that came back last. */
class FakePool
    implements ConnectionManager, LazyEnlistableConnectionManager, ConnectionEventListener {
  private static final long serialVersionUID = 1L;

  final transient Deque<ManagedConnection> free = new ConcurrentLinkedDeque<>();
  final transient List<ManagedConnection> all = new CopyOnWriteArrayList<>();
  final transient List<ConnectionEvent> events = new CopyOnWriteArrayList<>();
  transient volatile Subject subject;
  transient volatile Object lastHandle;

  /** What else the server does as it lends, such as to enlist. */
  transient volatile ThrowingConsumer<ManagedConnection> onLend = connection -> {};

  transient volatile ThrowingConsumer<ManagedConnection> onLazyEnlist = connection -> {};

  @Override
  public Object allocateConnection(ManagedConnectionFactory factory, ConnectionRequestInfo request)
      throws ResourceException {
    ManagedConnection connection = free.poll();
    while (connection != null
        && factory.matchManagedConnections(Set.of(connection), subject, request) == null) {
      connection = free.poll();
    }
    if (connection == null) {
      connection = factory.createManagedConnection(subject, request);
      connection.addConnectionEventListener(this);
      all.add(connection);
    }
    Object handle = connection.getConnection(subject, request);
    lastHandle = handle;
    run(onLend, connection);
    return handle;
  }

  @Override
  public void lazyEnlist(ManagedConnection connection) throws ResourceException {
    run(onLazyEnlist, connection);
  }

  private static void run(ThrowingConsumer<ManagedConnection> step, ManagedConnection connection)
      throws ResourceException {
    try {
      step.accept(connection);
    } catch (Throwable e) {
      throw new ResourceException(e);
    }
  }

  @Override
  public void connectionClosed(ConnectionEvent event) {
    events.add(event);
    SluiceManagedConnection connection = (SluiceManagedConnection) event.getSource();
    connection.cleanup();
    free.push(connection);
  }

  @Override
  public void connectionErrorOccurred(ConnectionEvent event) {
    events.add(event);
    ((SluiceManagedConnection) event.getSource()).destroy();
  }

  @Override
  public void localTransactionStarted(ConnectionEvent event) {}

  @Override
  public void localTransactionCommitted(ConnectionEvent event) {}

  @Override
  public void localTransactionRolledback(ConnectionEvent event) {}
}
