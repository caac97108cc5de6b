package dev.sluice.internal.server;

import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ManagedConnection;
import java.util.Arrays;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The server's listeners on one managed connection. */
public final class ServerListeners {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  final ManagedConnection entry;

  /** Replaced whole, under the lock. */
  private volatile ConnectionEventListener[] listeners = {};

  public ServerListeners(ManagedConnection entry) {
    this.entry = entry;
  }

  public synchronized void add(ConnectionEventListener listener) {
    listeners =
        Stream.concat(Arrays.stream(listeners), Stream.of(listener))
            .toArray(ConnectionEventListener[]::new);
  }

  public synchronized void remove(ConnectionEventListener listener) {
    listeners =
        Arrays.stream(listeners)
            .filter(each -> !each.equals(listener))
            .toArray(ConnectionEventListener[]::new);
  }

  /** Returns a copy that goes on telling those who now listen. */
  ServerListeners snapshot() {
    ServerListeners copy = new ServerListeners(entry);
    copy.listeners = listeners;
    return copy;
  }

  void tell(int id, @Nullable Object handle, @Nullable Exception cause) {
    ConnectionEvent event = new ConnectionEvent(entry, id, cause);
    event.setConnectionHandle(handle);
    for (ConnectionEventListener listener : listeners) {
      try {
        switch (id) {
          case ConnectionEvent.CONNECTION_CLOSED -> listener.connectionClosed(event);
          case ConnectionEvent.LOCAL_TRANSACTION_STARTED -> listener.localTransactionStarted(event);
          case ConnectionEvent.LOCAL_TRANSACTION_COMMITTED ->
              listener.localTransactionCommitted(event);
          case ConnectionEvent.LOCAL_TRANSACTION_ROLLEDBACK ->
              listener.localTransactionRolledback(event);
          default -> listener.connectionErrorOccurred(event);
        }
      } catch (RuntimeException e) {
        // The caller's work is done, and an error here could make it repeat a write.
        LOG.log(Level.WARNING, entry + ": the server failed to take note of an event", e);
      }
    }
  }
}
