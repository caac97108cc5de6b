package dev.sluice.ra;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LazyEnlistableConnectionManager;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAllocationException;
import jakarta.resource.spi.TransactionSupport;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
import java.time.Duration;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.security.auth.Subject;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * A server's pool. It lends the entry that came back last, blocks unfairly at its maximum, and
 * enlists what it lends. As a transaction begins, it enlists a handle that the thread has open.
 */
public class FakePool
    implements ConnectionManager, LazyEnlistableConnectionManager, ConnectionEventListener {
  private static final long serialVersionUID = 1L;

  final transient Deque<ManagedConnection> free = new ConcurrentLinkedDeque<>();
  final transient List<ManagedConnection> all = new CopyOnWriteArrayList<>();
  final transient List<ConnectionEvent> events = new CopyOnWriteArrayList<>();
  transient volatile Subject subject;
  transient volatile Object lastHandle;
  transient volatile int max = Integer.MAX_VALUE;
  transient volatile Duration maxWait = Duration.ofMinutes(1);
  transient volatile boolean enlists = true;

  /** What else the server does as it lends. */
  transient volatile ThrowingConsumer<ManagedConnection> onLend = connection -> {};

  /** What the server does before it looks for an entry, without its lock. */
  transient volatile Executable onAllocate = () -> {};

  transient volatile ThrowingConsumer<ManagedConnection> onLazyEnlist = connection -> {};

  private final transient FakeTransactions jta;

  /** The entries that are lent. Guarded by this. */
  private final transient Map<ManagedConnection, Loan> loans = new LinkedHashMap<>();

  private static final class Loan {
    final Thread borrower = Thread.currentThread();
    TransactionSupportLevel level;
    FakeTransactions.Transaction transaction;
    int handles;
  }

  FakePool(FakeTransactions jta) {
    this.jta = jta;
    jta.onBegin.add(this::enlistAnOpenHandle);
  }

  @Override
  public Object allocateConnection(ManagedConnectionFactory factory, ConnectionRequestInfo request)
      throws ResourceException {
    try {
      onAllocate.execute();
    } catch (Throwable e) {
      throw new ResourceAllocationException(e);
    }
    ManagedConnection connection = lend(factory, request);
    try {
      Object handle = connection.getConnection(subject, request);
      lastHandle = handle;
      enlist(connection);
      onLend.accept(connection);
      return handle;
    } catch (Throwable e) {
      release(connection, loan -> loan.handles--);
      throw e instanceof ResourceException own ? own : new ResourceException(e);
    }
  }

  private synchronized ManagedConnection lend(
      ManagedConnectionFactory factory, ConnectionRequestInfo request) throws ResourceException {
    ManagedConnection connection = ofTransaction();
    if (connection == null) {
      connection = take(factory, request);
      loans.put(connection, new Loan());
    }
    loans.get(connection).level = ((TransactionSupport) factory).getTransactionSupport();
    loans.get(connection).handles++;
    return connection;
  }

  private ManagedConnection ofTransaction() {
    FakeTransactions.Transaction transaction = jta.getTransactionKey();
    return loans.keySet().stream()
        .filter(lent -> transaction != null && loans.get(lent).transaction == transaction)
        .findFirst()
        .orElse(null);
  }

  private ManagedConnection take(ManagedConnectionFactory factory, ConnectionRequestInfo request)
      throws ResourceException {
    long end = System.nanoTime() + maxWait.toNanos();
    while (true) {
      ManagedConnection connection = free.poll();
      if (connection != null) {
        if (factory.matchManagedConnections(Set.of(connection), subject, request) != null) {
          return connection;
        }
      } else if (loans.size() < max) {
        connection = factory.createManagedConnection(subject, request);
        connection.addConnectionEventListener(this);
        all.add(connection);
        return connection;
      } else if (end - System.nanoTime() <= 0) {
        throw new ResourceAllocationException("the wait has timed out");
      } else {
        try {
          TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        } catch (InterruptedException e) {
          throw new ResourceAllocationException(e);
        }
      }
    }
  }

  private void enlistAnOpenHandle() throws Exception {
    Optional<ManagedConnection> open;
    synchronized (this) {
      open =
          loans.keySet().stream()
              .filter(lent -> loans.get(lent).borrower == Thread.currentThread())
              .filter(lent -> loans.get(lent).transaction == null)
              .findFirst();
    }
    if (open.isPresent()) {
      enlist(open.get());
    }
  }

  private void enlist(ManagedConnection connection) throws ResourceException, XAException {
    FakeTransactions.Transaction transaction = jta.getTransactionKey();
    TransactionSupportLevel level;
    synchronized (this) {
      Loan loan = loans.get(connection);
      level = loan.level;
      if (!enlists
          || transaction == null
          || loan.transaction != null
          || level == TransactionSupportLevel.NoTransaction) {
        return;
      }
      loan.transaction = transaction;
    }
    transaction.afterCompletion(() -> release(connection, loan -> loan.transaction = null));
    if (level == TransactionSupportLevel.XATransaction) {
      transaction.enlist(connection.getXAResource());
    } else {
      transaction.enlist(connection.getLocalTransaction());
    }
  }

  /** Frees the entry if {@code change} has ended its last use. */
  private void release(ManagedConnection connection, Consumer<Loan> change) {
    synchronized (this) {
      Loan loan = loans.get(connection);
      if (loan == null) {
        return;
      }
      change.accept(loan);
      if (loan.handles > 0 || loan.transaction != null) {
        return;
      }
    }
    ((SluiceManagedConnection) connection).cleanup();
    takeBack(connection);
  }

  /** Frees an entry, whatever its borrower thinks. */
  synchronized void takeBack(ManagedConnection connection) {
    if (loans.remove(connection) != null) {
      free.push(connection);
      notifyAll();
    }
  }

  /** Destroys every entry, busy ones too. */
  void flush() {
    List<ManagedConnection> destroyed;
    synchronized (this) {
      destroyed = List.copyOf(all);
      all.clear();
      free.clear();
      loans.clear();
    }
    destroyed.forEach(connection -> ((SluiceManagedConnection) connection).destroy());
  }

  @Override
  public void lazyEnlist(ManagedConnection connection) throws ResourceException {
    try {
      onLazyEnlist.accept(connection);
    } catch (Throwable e) {
      throw new ResourceException(e);
    }
  }

  @Override
  public void connectionClosed(ConnectionEvent event) {
    events.add(event);
    release((ManagedConnection) event.getSource(), loan -> loan.handles--);
  }

  @Override
  public void connectionErrorOccurred(ConnectionEvent event) {
    events.add(event);
    ((SluiceManagedConnection) event.getSource()).destroy();
  }

  @Override
  public void localTransactionStarted(ConnectionEvent event) {
    events.add(event);
  }

  @Override
  public void localTransactionCommitted(ConnectionEvent event) {
    events.add(event);
  }

  @Override
  public void localTransactionRolledback(ConnectionEvent event) {
    events.add(event);
  }
}
