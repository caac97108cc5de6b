package dev.sluice.internal.connection;

import dev.sluice.ResetCause;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.dialect.Catalog;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.dialect.SessionReset;
import dev.sluice.internal.dialect.TransactionPooler;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a borrower may have left in a connection's session, and whether that needs a reset. It never
 * predicts what a statement leaves: anything but a plain query on ordinary tables means a reset.
 * Only the connection's user calls it.
 */
public final class SessionState {
  private final Dialect dialect;
  private final SessionReset reset;
  private final StatementCache statements;
  private final Settings.SessionReset policy;
  private final SharedKnowledge shared;
  private final JdbcSettings jdbc;
  private final OwnWrites writes;
  private final @Nullable Catalog catalog;

  /** The list of ordinary tables is what the pool's own user sees. */
  private final boolean isPoolsLogin;

  private Runnable restoreZone = () -> {};
  private Residue residue = Residue.NONE;

  /** Whether Sluice itself has set something, which goes whatever {@code sessionReset} says. */
  private boolean mustReset;

  /** Whether a reset has gone out behind the last call, and its success is still to be noted. */
  private boolean hasRidden;

  /** The list's count of surprises as a query first relied on it since the last reset, or -1. */
  private int reliedAt = -1;

  /** Whether the session remembers a key that an earlier borrower has generated. */
  private boolean hasEarlierKey;

  /** The names that its DDL has redefined, while that may not be committed. Else it is null. */
  private @Nullable Set<String> redefined;

  /** Why the session was reset, until the pool has been told. */
  private @Nullable ResetCause lastReset;

  // Of the current borrower.
  private Map<String, String> values = Map.of();
  private boolean areValuesSet;
  private boolean hasOwnKey;
  private boolean holdsLock;
  private boolean hasRun;
  private boolean touched;

  SessionState(
      Connection connection,
      Dialect dialect,
      StatementCache statements,
      Settings settings,
      SharedKnowledge shared,
      @Nullable Credentials own) {
    this.dialect = dialect;
    this.statements = statements;
    this.shared = shared;
    reset = dialect.reset();
    catalog = dialect.catalog();
    policy = settings.sessionReset();
    isPoolsLogin = own == null;
    writes = new OwnWrites(shared.writers, settings);
    jdbc = new JdbcSettings(connection, dialect, statements);
  }

  /** Notes what a new session is like. */
  void initialized() throws SQLException {
    dialect.values().readyZone();
    restoreZone = dialect.values().saveZone();
    if (dialect.isUnknown() && policy == Settings.SessionReset.AUTO) {
      shared.login.warnOnce(
          "Sluice has no reset for this database. It closes a connection after a SET or a procedure call, but what a trigger or function leaves in a session reaches the next borrower. If yours leave any, set sessionReset=always.");
    }
  }

  public OwnWrites writes() {
    return writes;
  }

  // What a query may do

  /**
   * Adds to a query's traits whether its names are known to be ordinary tables. It sends nothing.
   *
   * @param keepsFresh whether the answer is worth a look in the catalog, for the query's next run
   */
  public SqlTraits classify(SqlTraits text, boolean keepsFresh) throws SQLException {
    if (catalog == null || !text.kind().isRead() || text.names().isEmpty()) {
      return text;
    } else if (!isPoolsLogin
        || text.has(Trait.MAKES_KEY)
        || residue.isAtLeast(Residue.OBJECTS)
        || jdbc.hasMovedNames()) {
      return text.onOrdinaryTables(false);
    }
    boolean areOrdinary = shared.tables.hasAll(text, keepsFresh || dialect.has(Quirk.EMBEDDED));
    if (dialect.has(Quirk.EMBEDDED) && shared.tables.isWanted()) {
      try {
        readList();
      } catch (SQLException unreadable) {
        // Then no name is ordinary, which costs no more than a reset.
      }
      areOrdinary = shared.tables.hasAll(text, false);
    }
    return text.onOrdinaryTables(areOrdinary);
  }

  /** Returns whether other sessions may not see what this one's names stand for. */
  public boolean hasUncommittedDdl() {
    return redefined != null;
  }

  /** Asks this connection's catalog whether a query of the session {@code sessionId} may write. */
  public boolean catalogSaysMayWrite(Set<String> names, String sessionId) throws SQLException {
    return catalog == null || OrdinaryTables.mayWrite(dialect, catalog, names, sessionId);
  }

  /** Returns whether a worker should read the list of ordinary tables on this connection. */
  boolean isListWanted() {
    return shared.tables.isWanted() && canReadList();
  }

  /** Returns whether queries have relied on the list, and nobody has confirmed it since. */
  boolean isListUnconfirmed() {
    return shared.tables.isUnconfirmed() && canReadList();
  }

  private boolean canReadList() {
    return isPoolsLogin && catalog != null && !dialect.has(Quirk.EMBEDDED);
  }

  void readList() throws SQLException {
    shared.tables.read(Objects.requireNonNull(catalog));
  }

  /** Returns whether it has skipped a reset after reading a table that had just become a view. */
  boolean mayHaveMissedReset() {
    return reliedAt >= 0
        && reliedAt != shared.tables.surprises()
        && policy != Settings.SessionReset.NEVER;
  }

  // What the borrower does

  /** Notes that the borrower is about to use the driver's connection. */
  public void touch() {
    touched = true;
  }

  /** Throws if {@code sql} would be told the last key of an earlier borrower. */
  public void checkKeyIsOwn(SqlTraits sql, PoolName pool) throws SQLException {
    if (hasEarlierKey && !hasOwnKey && sql.has(Trait.ASKS_FOR_KEY) && !makesKey(sql)) {
      throw pool.failure(
          "this borrower has generated no key, and the session's last one is another's. Use insert(), or ask on the Conn or Tx that made the key.",
          "55000");
    }
  }

  private static boolean makesKey(SqlTraits sql) {
    return sql.has(Trait.MAKES_KEY) || sql.has(Trait.INSERTS) || sql.residue() == Residue.OPAQUE;
  }

  private boolean isPlain(SqlTraits sql) {
    return sql.onlyReads() && sql.residue() == Residue.NONE && !reset.followsQueries();
  }

  /** Returns whether {@code sql} alone would make a reset due. */
  boolean isResetAfter(SqlTraits sql) {
    return policy != Settings.SessionReset.NEVER && !isPlain(sql);
  }

  /** Notes SQL that is about to run. */
  public void willRun(SqlTraits sql) {
    touched = true;
    hasRun = true;
    writes.willRun(sql);
    if (isPlain(sql)) {
      if (reliedAt < 0 && catalog != null && !sql.names().isEmpty()) {
        reliedAt = shared.tables.surprises();
      }
      return;
    }
    residue = residue.max(sql.residue()).max(Residue.INDIRECT);
    hasOwnKey |= makesKey(sql);
    holdsLock |= sql.has(Trait.HOLDS_SESSION);
    if (sql.residue() == Residue.SETTINGS) {
      statements.clear();
    }
    if (redefined == null && (sql.has(Trait.CHANGES_SCHEMA) || sql.has(Trait.RUNS_PROCEDURE))) {
      redefined = new HashSet<>();
      shared.schemaChanges.begin();
    }
  }

  /** Notes SQL that has come to its end, and whether no transaction is open after it. */
  public void ran(SqlTraits sql, boolean isSettled) throws SQLException {
    if ((sql.residue().isAtLeast(Residue.OPAQUE) && !sql.kind().isOrdinary())
        || (!sql.onlyReads() && !hasRidden && reset.mayHaveChangedSettings())) {
      dialect.values().forgetZone();
    }
    if (redefined != null) {
      if (sql.has(Trait.CHANGES_SCHEMA)) {
        redefined.addAll(sql.names());
        shared.schemaChanges.redefined(sql.names());
      }
      if (isSettled) {
        transactionEnded();
      }
    }
  }

  /** Notes that a plan for {@code sql} was outdated by DDL from outside the pool. */
  public void planWasOutdated(SqlTraits sql) {
    shared.schemaChanges.redefined(sql.names());
  }

  /** Notes that other sessions now see its DDL, or never will. */
  void transactionEnded() {
    if (redefined != null) {
      if (!redefined.isEmpty()) {
        shared.schemaChanges.redefined(redefined);
      }
      redefined = null;
      shared.schemaChanges.end();
    }
  }

  /** Notes that the borrower has the driver's own connection, where Sluice sees nothing. */
  void willBeUnwrapped() {
    touched = true;
    writes.begin();
    residue = residue.max(Residue.OPAQUE);
  }

  /** Remembers the value of a property that is about to change. */
  public void willChange(Property property) throws SQLException {
    touched = true;
    if (!jdbc.save(property)) {
      holdsOwnState(Residue.SETTINGS);
    }
  }

  /** Notes something that Sluice has set for the borrower. */
  void holdsOwnState(Residue left) {
    touched = true;
    mustReset = true;
    residue = residue.max(left);
  }

  /** Notes the session values that the borrower is to have from its first statement on. */
  public void wantValues(Map<String, String> wanted) {
    touched = true;
    values = wanted;
  }

  public Map<String, String> values() {
    return values;
  }

  boolean areValuesDue() {
    return !values.isEmpty() && !areValuesSet && reset.pooler() == null;
  }

  void setValues() throws SQLException {
    // First, since some may be set in spite of a failure.
    holdsOwnState(Residue.INDIRECT);
    reset.setValues(values);
    areValuesSet = true;
  }

  /** Returns whether the borrower has asked for something that another's code must not meet. */
  public boolean holdsState() {
    return residue.isAtLeast(Residue.OPAQUE) || jdbc.areChanged() || !values.isEmpty();
  }

  /** Returns whether a function or trigger may have left something. */
  public boolean mayHoldState() throws SQLException {
    return reset.isNeeded(residue);
  }

  /** Returns whether the borrower's own SQL may have set anything. */
  public boolean hasCalledCode() {
    return residue.isAtLeast(Residue.FUNCTION);
  }

  boolean hasSettings() {
    return residue == Residue.SETTINGS;
  }

  // The reset

  /** Returns what a reset would have to remove, or NONE if the session needs none. */
  Residue due() throws SQLException {
    if (mustReset) {
      return residue;
    }
    return switch (policy) {
      case NEVER -> Residue.NONE;
      case ALWAYS -> hasRun ? residue.max(Residue.OPAQUE) : residue;
      case AUTO -> {
        // An embedded database can tell exactly, so it need not rely on the list.
        boolean isInDoubt = reliedAt >= 0 && (dialect.has(Quirk.EMBEDDED) || mayHaveMissedReset());
        Residue left = isInDoubt ? residue.max(Residue.INDIRECT) : residue;
        yield reset.isNeeded(left) ? left : Residue.NONE;
      }
    };
  }

  /** Returns the same for a reset that costs no round trip, and so relies on no list. */
  Residue dueIfFree() throws SQLException {
    return reliedAt >= 0 && policy != Settings.SessionReset.NEVER
        ? due().max(Residue.INDIRECT)
        : due();
  }

  /** Returns the way to send the reset behind the borrow's last call, if that would be enough. */
  @Nullable RidingReset riding() {
    return jdbc.areChanged() ? null : reset.riding();
  }

  /** Notes that the reset is about to go out that way. */
  void willRide() {
    statements.beforeReset();
    hasRidden = true;
  }

  boolean hasRidden() {
    return hasRidden;
  }

  /** Returns null unless a proxy may give the session to another client between transactions. */
  public @Nullable TransactionPooler pooler() {
    return reset.pooler();
  }

  /** Returns whether {@link #finishRidingReset} has to read from the network. */
  boolean isAnswerDue() {
    return hasRidden && Objects.requireNonNull(reset.riding()).isAnswerDue();
  }

  /** Notes how a reset that has ridden has ended. Returns false if it has failed. */
  boolean finishRidingReset() {
    if (!hasRidden) {
      return true;
    }
    hasRidden = false;
    boolean succeeded = Objects.requireNonNull(reset.riding()).succeeded();
    if (succeeded) {
      wasReset();
    } else {
      holdsOwnState(Residue.INDIRECT);
    }
    return succeeded;
  }

  /** Gives the network timeout its old value back, if it was changed. */
  void restoreNetworkTimeout() throws SQLException {
    jdbc.restore(Property.NETWORK_TIMEOUT);
  }

  boolean hasChangedProperties() {
    return jdbc.areChanged();
  }

  /** Returns whether others may be waiting for a lock that only the reset gives up. */
  boolean holdsLock() {
    return holdsLock;
  }

  /**
   * Undoes all that the borrower has left, once no transaction is open. Returns whether by a reset.
   */
  boolean reset(Mode mode) throws SQLException {
    jdbc.restoreAll();
    Residue due = due();
    if (due != Residue.NONE) {
      statements.beforeReset();
      reset.run(due, mode);
      wasReset();
    }
    return due != Residue.NONE;
  }

  /** Notes a reset that has succeeded, and tells the pool of it. */
  void wasReset() {
    lastReset = cause();
    residue = Residue.NONE;
    mustReset = false;
    reliedAt = -1;
    areValuesSet = false;
    holdsLock = false;
    hasRun = false;
    restoreZone.run();
  }

  private ResetCause cause() {
    return switch (residue) {
      case SETTINGS, OBJECTS -> ResetCause.SESSION_STATE;
      case OPAQUE, FUNCTION -> ResetCause.FUNCTION_OR_PROCEDURE;
      case INDIRECT, NONE -> {
        if (!values.isEmpty()) {
          yield ResetCause.SESSION_VALUES;
        }
        yield policy == Settings.SessionReset.ALWAYS ? ResetCause.ALWAYS : ResetCause.STATEMENT;
      }
    };
  }

  /** Returns, once, why the session has been reset, if it has. */
  public @Nullable ResetCause takeReset() {
    ResetCause cause = lastReset;
    lastReset = null;
    return cause;
  }

  /** Returns whether the borrower ran or changed anything. */
  boolean wasTouched() {
    return touched;
  }

  /** Drops what is known of a borrower that has gone, and whose session is clean enough. */
  void forgetBorrower() throws SQLException {
    reset.borrowerLeft();
    hasEarlierKey |= hasOwnKey && (!reset.forgetsKeys() || policy == Settings.SessionReset.NEVER);
    // Under sessionReset=never, the borrower's settings are still there.
    residue = residue.isAtLeast(Residue.OBJECTS) ? residue : Residue.NONE;
    reliedAt = dialect.has(Quirk.EMBEDDED) ? -1 : reliedAt;
    values = Map.of();
    hasOwnKey = false;
    holdsLock = false;
    hasRun = false;
    touched = false;
  }
}
