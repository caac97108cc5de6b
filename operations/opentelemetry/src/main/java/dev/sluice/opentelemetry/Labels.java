package dev.sluice.opentelemetry;

import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;

import dev.sluice.CloseReason;
import dev.sluice.Notice;
import dev.sluice.PoolListener.Outcome;
import dev.sluice.StatementRun;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pool's attribute sets. Their number is bounded, and those on a caller's path are kept. */
final class Labels {
  static final AttributeKey<String> SYSTEM = stringKey("db.system.name");
  static final AttributeKey<String> NAMESPACE = stringKey("db.namespace");
  static final AttributeKey<String> SUMMARY = stringKey("db.query.summary");
  static final AttributeKey<String> ERROR_TYPE = stringKey("error.type");
  static final AttributeKey<String> STATUS_CODE = stringKey("db.response.status_code");

  /** A stored procedure can raise any code, so only the first so many label a metric. */
  static final int MOST_CODES = 32;

  /** An application can make up names of tables, so the same goes for summaries. */
  static final int MOST_SUMMARIES = 200;

  private static final String OTHER_ERROR = "_OTHER";
  private static final Set<String> NUMBERED = Set.of("mysql", "mariadb", "microsoft.sql_server");
  private static final Pattern SQL_STATE = Pattern.compile("[0-9A-Z]{5}");

  private final String name;
  private final String address;
  private final Attributes pool;
  private final Attributes database;
  private final Map<Outcome, Attributes> byOutcome = new EnumMap<>(Outcome.class);
  private final Map<String, Attributes> bySummary = new ConcurrentHashMap<>();

  // What has labelled failed statements so far. Both are guarded by this object's monitor.
  private final Set<String> codes = new HashSet<>();
  private final Set<Attributes> failures = new HashSet<>();

  Labels(String name, String address) {
    this.name = name;
    this.address = address;
    pool = Attributes.of(stringKey("db.client.connection.pool.name"), name);
    database = describe(Address.parse(address));
    for (Outcome outcome : Outcome.values()) {
      byOutcome.put(outcome, with("sluice.transaction.outcome", outcome.name()));
    }
  }

  private Attributes describe(Address where) {
    AttributesBuilder all = pool.toBuilder().put(SYSTEM, where.system());
    if (!where.host().isEmpty()) {
      all.put("server.address", where.host());
    }
    if (where.port() != 0) {
      all.put(longKey("server.port"), where.port());
    }
    if (!where.database().isEmpty()) {
      all.put(NAMESPACE, where.database());
    }
    return all.build();
  }

  boolean areFor(String otherName, String otherAddress) {
    return name.equals(otherName) && address.equals(otherAddress);
  }

  Attributes pool() {
    return pool;
  }

  Attributes state(String state) {
    return with("db.client.connection.state", state);
  }

  Attributes activity(String activity) {
    return with("sluice.holder.activity", activity);
  }

  Attributes close(CloseReason reason) {
    return with("sluice.close.reason", reason.name());
  }

  Attributes notice(Notice.Kind kind) {
    return with("sluice.notice.kind", kind.name());
  }

  Attributes transaction(Outcome outcome) {
    return byOutcome.getOrDefault(outcome, pool);
  }

  /** Returns the attributes of a statement's metric. */
  Attributes statement(StatementRun run) {
    if (run.failed()) {
      return failedStatement(run);
    }
    String summary = run.summary();
    Attributes known = bySummary.get(summary);
    if (known != null) {
      return known;
    }
    return bySummary.size() < MOST_SUMMARIES
        ? bySummary.computeIfAbsent(summary, this::summarized)
        : database;
  }

  private synchronized Attributes failedStatement(StatementRun run) {
    String code = statusCode(run);
    String label = code != null && hasRoom(codes, code, MOST_CODES) ? code : null;
    Attributes full = failed(summarized(run.summary()), label);
    return hasRoom(failures, full, MOST_SUMMARIES) ? full : failed(database, label);
  }

  /** Returns the attributes of a statement's span, whose variety needs no bound. */
  Attributes span(StatementRun run) {
    Attributes known = bySummary.get(run.summary());
    Attributes summarized = known != null ? known : summarized(run.summary());
    return run.failed() ? failed(summarized, statusCode(run)) : summarized;
  }

  private Attributes summarized(String summary) {
    return summary.isEmpty() ? database : database.toBuilder().put(SUMMARY, summary).build();
  }

  private static Attributes failed(Attributes statement, @Nullable String code) {
    AttributesBuilder all = statement.toBuilder();
    return code != null
        ? all.put(ERROR_TYPE, code).put(STATUS_CODE, code).build()
        : all.put(ERROR_TYPE, OTHER_ERROR).build();
  }

  /**
   * Returns the code that the conventions give for this database. A failure that arose in the
   * driver or in Sluice has no vendor's number, and keeps its SQLState.
   */
  private @Nullable String statusCode(StatementRun run) {
    String system = database.get(SYSTEM);
    if (run.errorCode() > 0 && "oracle.db".equals(system)) {
      return String.format(Locale.ROOT, "ORA-%05d", run.errorCode());
    } else if (run.errorCode() > 0 && NUMBERED.contains(system)) {
      return String.valueOf(run.errorCode());
    }
    String state = run.sqlState();
    return state != null && SQL_STATE.matcher(state).matches() ? state : null;
  }

  private static <T> boolean hasRoom(Set<T> seen, T value, int most) {
    return seen.contains(value) || (seen.size() < most && seen.add(value));
  }

  private Attributes with(String key, String value) {
    return pool.toBuilder().put(key, value.toLowerCase(Locale.ROOT)).build();
  }
}
