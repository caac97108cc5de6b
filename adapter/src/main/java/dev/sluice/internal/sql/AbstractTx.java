package dev.sluice.internal.sql;

import dev.sluice.Cancellation;
import dev.sluice.DatabaseDeadlockException;
import dev.sluice.DatabaseException;
import dev.sluice.SerializationFailureException;
import dev.sluice.Tx;
import dev.sluice.TxWork;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.dialect.Quirk;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The calls of a {@link Tx} that are the same whoever ends its transaction. */
abstract class AbstractTx extends AbstractQueryable implements Tx {
  /** What a transaction and its views share. */
  static final class Shared {
    private final Set<Savepoint> savepoints = ConcurrentHashMap.newKeySet();
    volatile boolean endedByCaller;
  }

  /** A savepoint that SQL has set, since a driver refuses JDBC's in an XA branch. */
  private record Named(String sql) implements Savepoint {
    private static final AtomicLong SERIAL = new AtomicLong();

    @Override
    public int getSavepointId() throws SQLException {
      throw new SQLException("This savepoint has a name");
    }

    @Override
    public String getSavepointName() {
      return sql;
    }
  }

  private final Origin.Pinned origin;
  private final CallOptions callOptions;
  final Shared shared;

  AbstractTx(ApiHandle handle, CallOptions callOptions, Shared shared) {
    origin = new Origin.Pinned(handle);
    this.callOptions = callOptions;
    this.shared = shared;
  }

  final ApiHandle handle() {
    return origin.session();
  }

  @Override
  final Origin origin() {
    return origin;
  }

  @Override
  final CallOptions callOptions() {
    return callOptions;
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T nested(TxWork<T, X> work)
      throws X {
    Savepoint before = savepoint();
    T result;
    try {
      result = work.run(this);
    } catch (Exception | Error e) {
      undo(before, e);
      throw e;
    }
    try {
      release(before);
    } catch (DatabaseException swallowedFailure) {
      undo(before, swallowedFailure);
      throw swallowedFailure;
    }
    return result;
  }

  /** If it cannot be undone, nothing of the transaction may commit. */
  private void undo(Savepoint before, Throwable why) {
    if (why instanceof SerializationFailureException || why instanceof DatabaseDeadlockException) {
      // Only the whole transaction can run again.
      setRollbackOnly(why);
      return;
    }
    try {
      rollbackTo(before);
    } catch (DatabaseException also) {
      setRollbackOnly(why);
      why.addSuppressed(also);
      return;
    }
    try {
      release(before);
    } catch (DatabaseException goneWithTheRollback) {
      // As on HSQLDB. A failure that matters also fails the commit.
    }
  }

  final void setRollbackOnly(Throwable why) {
    SQLException cause =
        why instanceof DatabaseException && why.getCause() instanceof SQLException drivers
            ? drivers
            : new SQLException("a block threw " + why.getClass().getName(), why);
    handle().setRollbackOnly(cause);
  }

  @Override
  public final Savepoint savepoint() {
    Savepoint savepoint =
        inJdbc(
            connection ->
                handle().locked(Deadline.NONE, runner -> runner.transaction().isXa())
                    ? onNamed(
                        connection,
                        "savepoint ",
                        new Named("sluice_" + Named.SERIAL.incrementAndGet()))
                    : connection.setSavepoint());
    shared.savepoints.add(savepoint);
    return savepoint;
  }

  private static Savepoint onNamed(Connection connection, String verb, Named savepoint)
      throws SQLException {
    connection.createStatement().execute(verb + savepoint.sql);
    return savepoint;
  }

  private interface OnSavepoint {
    void run(Connection connection) throws SQLException;
  }

  private void change(Savepoint savepoint, String verb, OnSavepoint inJdbc) {
    if (!shared.savepoints.contains(savepoint)) {
      // H2 would apply another transaction's savepoint to that other transaction.
      throw new DatabaseException(prefix() + "this savepoint was released, or is not this Tx's.");
    }
    inJdbc(
        connection -> {
          if (savepoint instanceof Named named) {
            return onNamed(connection, verb, named);
          }
          inJdbc.run(connection);
          return savepoint;
        });
  }

  @Override
  public final void rollbackTo(Savepoint savepoint) {
    change(savepoint, "rollback to savepoint ", connection -> connection.rollback(savepoint));
  }

  @Override
  public final void release(Savepoint savepoint) {
    if (handle().dialect().has(Quirk.KEEPS_SAVEPOINTS) && shared.savepoints.remove(savepoint)) {
      return;
    }
    change(
        savepoint,
        "release savepoint ",
        connection -> {
          try {
            connection.releaseSavepoint(savepoint);
          } catch (SQLFeatureNotSupportedException lastsUntilTheEnd) {
            // Which does no harm.
          }
        });
    shared.savepoints.remove(savepoint);
  }

  @Override
  abstract AbstractTx within(CallOptions other);

  @Override
  public final Tx withTimeout(Duration perCall) {
    return within(callOptions.withTimeout(perCall));
  }

  @Override
  public final Tx with(Cancellation cancellation) {
    return within(callOptions.with(cancellation));
  }
}
