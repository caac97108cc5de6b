package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.dialect.postgres.PostgresWire.Part;
import dev.sluice.internal.dialect.postgres.PostgresWire.Replies;
import dev.sluice.internal.dialect.postgres.PostgresWire.Request;
import dev.sluice.internal.sqltext.Redaction;
import dev.sluice.internal.sqltext.Residue;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Sends PostgreSQL's reset behind a commit, so that deferred triggers still see the borrower's
 * settings. A statement that commits by itself goes as BEGIN, the statement, COMMIT and the reset.
 * Behind a transaction pooler the reset goes ahead of the COMMIT instead.
 */
final class PostgresRidingReset implements RidingReset, PostgresWire.Interceptor {
  private final PostgresReset reset;
  private final PostgresWire wire;
  private final @Nullable PgBouncer pooler;
  private final int ownFlags;

  /** Sluice's own SQL, parsed once so that the server keeps its plans. */
  private final Map<String, List<Part>> parsed = new HashMap<>();

  private final String initSql;
  private final List<Part> usualReset;
  private final List<Part> checkedReset;
  private boolean hasPlans;

  // Of the statement that it is armed for.
  private final List<Part> ahead = new ArrayList<>();
  private @Nullable PreparedStatement valuesStatement;
  private Residue residue = Residue.NONE;
  private boolean succeeded;

  PostgresRidingReset(PostgresReset reset, PostgresWire wire, boolean isProxied)
      throws SQLException {
    this.reset = reset;
    this.wire = wire;
    pooler = (PgBouncer) reset.pooler();
    boolean keepsPlans = !isProxied && ((PostgresDialect) reset.dialect).keepsPlans();
    ownFlags = PostgresWire.NO_BEGIN | (keepsPlans ? 0 : PostgresWire.UNNAMED_PLAN);
    initSql = withoutLongResults(reset.initSql);
    usualReset = parts(reset.sql(), initSql);
    checkedReset = parts(reset.sql(), reset.leftoverCheck(), initSql);
  }

  /**
   * Has each query in {@code sql} give one row. A limit on the borrower's rows holds for all of a
   * round trip, and would stop a query that makes a setting for each of its rows.
   */
  private String withoutLongResults(String sql) throws SQLException {
    StringJoiner all = new StringJoiner("\n;");
    for (Part part : parts(sql)) {
      String text = part.query().toString();
      boolean isQuery =
          reset.dialect.scan(text).kind().isRead()
              && Redaction.verbOf(text, reset.dialect.syntax()).matches("select|with|values|table");
      all.add(isQuery ? "select pg_catalog.count(q) from (" + text + "\n) q" : text);
    }
    return all.toString();
  }

  private List<Part> parts(String... texts) throws SQLException {
    List<Part> all = new ArrayList<>();
    for (String text : texts) {
      all.addAll(text.isEmpty() ? List.of() : part(text));
    }
    return all;
  }

  private List<Part> part(String text) throws SQLException {
    List<Part> known = parsed.get(text);
    if (known == null) {
      known = wire.parse(text);
      parsed.put(text, known);
    }
    return known;
  }

  private List<Part> resetFor(Residue left) throws SQLException {
    if (pooler != null) {
      return part(pooler.afterRollback(left));
    }
    return left.isAtLeast(Residue.FUNCTION) ? checkedReset : usualReset;
  }

  @Override
  public boolean carriesMode() {
    return true;
  }

  @Override
  public void arm(Residue left, Mode mode, Map<String, String> values) throws SQLException {
    begin(left, mode, values);
    wire.intercept(this);
  }

  /** Readies what goes ahead of the borrower's statements. */
  void begin(Residue left, Mode mode, Map<String, String> values) throws SQLException {
    residue = left;
    succeeded = false;
    ahead.clear();
    if (pooler != null) {
      ahead.addAll(parts("begin" + pooler.characteristics(mode), initSql));
    } else {
      ahead.addAll(part(mode.access() == Mode.Access.READ_ONLY ? "begin read only" : "begin"));
    }
    if (!values.isEmpty()) {
      valuesStatement = reset.valuesStatement(values, true);
      ahead.add(wire.capture(valuesStatement).part());
    }
  }

  @Override
  public void execute(Request request) throws SQLException {
    Replies replies = send(List.of(request.part()), request.maxRows(), request.flags());
    if (replies.failure != null) {
      // The driver may now try once more, if the failure was only that of an outdated plan.
      throw replies.failure;
    }
    wire.intercept(null);
    replies.deliver(ahead.size(), request);
  }

  /** Returns how many parts go ahead of the borrower's. */
  int ahead() {
    return ahead.size();
  }

  /**
   * Runs the borrower's parts in one transaction. The replies have a failure unless it committed.
   */
  Replies send(List<Part> borrowers, int maxRows, int flags) throws SQLException {
    List<Part> parts = new ArrayList<>(ahead.size() + borrowers.size() + checkedReset.size() + 3);
    parts.addAll(ahead);
    parts.addAll(borrowers);
    if (pooler != null) {
      parts.addAll(part(pooler.beforeCommit(residue)));
    }
    parts.addAll(part("commit"));
    int throughCommit = parts.size();
    if (pooler == null) {
      parts.addAll(resetFor(residue));
    }
    // The plans of Sluice's own parts are made once, even beside a statement that must have none.
    boolean makesPlans = !hasPlans && (ownFlags & PostgresWire.UNNAMED_PLAN) == 0;
    Replies replies =
        wire.send(
            parts, maxRows, (makesPlans ? flags & ~PostgresWire.UNNAMED_PLAN : flags) | ownFlags);
    for (int i = 0; makesPlans && i < borrowers.size(); i++) {
      wire.forgetPlan(borrowers.get(i));
    }
    hasPlans = replies.failure == null;
    if (replies.failure != null && replies.completed < throughCommit) {
      replies.failure = PostgresReset.explainPolicy(replies.failure);
      if (!reset.dialect.isClosed()) {
        end("rollback", residue);
      }
      return replies;
    }
    finish(replies, residue);
    replies.failure = null;
    PostgresTransactions.checkDurable(replies.warnings);
    return replies;
  }

  private void finish(Replies replies, Residue left) throws SQLException {
    // After other settings, a worker drops the plans that were made under them.
    succeeded = replies.failure == null && (left != Residue.SETTINGS || pooler != null);
    if (succeeded) {
      reset.wasReset();
    }
  }

  @Override
  public void disarm() {
    wire.intercept(null);
    try (PreparedStatement done = valuesStatement) {
      valuesStatement = null;
    } catch (SQLException e) {
      succeeded = false;
    }
  }

  /** Sends the reset by itself, with the plans that it has, and returns whether it has run. */
  boolean sendAlone(Residue left) throws SQLException {
    return wire.send(resetFor(left), 0, ownFlags).failure == null;
  }

  /** Ends the transaction with {@code verb}, and throws only if that itself fails. */
  private Replies end(String verb, Residue left) throws SQLException {
    succeeded = false;
    // A commit that has failed has ended its transaction.
    boolean isOpen = reset.dialect.transactions().isInRawTransaction().orElse(true);
    List<Part> parts = new ArrayList<>(isOpen ? part(verb) : List.of());
    parts.addAll(resetFor(left));
    Replies replies = wire.send(parts, 0, ownFlags);
    finish(replies, left);
    replies.failure = isOpen && replies.completed == 0 ? replies.failure : null;
    return replies;
  }

  @Override
  public void commit(Residue left, Mode mode) throws SQLException {
    Replies replies = end("commit", left);
    if (replies.failure != null) {
      throw replies.failure;
    }
    PostgresTransactions.checkDurable(replies.warnings);
  }

  @Override
  public @Nullable String rollBack(Residue left, Mode mode) throws SQLException {
    Replies replies = end("rollback", left);
    if (replies.failure != null) {
      throw replies.failure;
    }
    return null;
  }

  @Override
  public boolean succeeded() {
    return succeeded;
  }
}
