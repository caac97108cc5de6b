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
  static final AttributeKey<String> OPERATION = stringKey("db.operation.name");
  static final AttributeKey<String> ERROR_TYPE = stringKey("error.type");

  /** A stored procedure can raise any SQLState, so only the first so many get a label. */
  static final int MOST_STATES = 32;

  private static final String OTHER_ERROR = "_OTHER";
  private static final Pattern SQL_STATE = Pattern.compile("[0-9A-Z]{5}");

  private final String name;
  private final String address;
  private final Attributes pool;
  private final Attributes database;
  private final Map<Outcome, Attributes> byOutcome = new EnumMap<>(Outcome.class);
  private final Map<String, Attributes> byOperation = new ConcurrentHashMap<>();

  /** Guarded by its own monitor. */
  private final Set<String> states = new HashSet<>();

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

  Attributes statement(StatementRun run) {
    String verb = run.operation();
    Attributes succeeded = byOperation.get(verb);
    if (succeeded == null) {
      succeeded = byOperation.computeIfAbsent(verb, this::operation);
    }
    return run.failed() ? failed(succeeded, run.sqlState()) : succeeded;
  }

  /** The conventions want no name where it would not say what the statement does. */
  private Attributes operation(String verb) {
    return verb.equals("OTHER") || verb.equals("WITH")
        ? database
        : database.toBuilder().put(OPERATION, verb).build();
  }

  private Attributes failed(Attributes statement, @Nullable String sqlState) {
    AttributesBuilder all = statement.toBuilder();
    return sqlState != null && hasRoomFor(sqlState)
        ? all.put(ERROR_TYPE, sqlState).put("db.response.status_code", sqlState).build()
        : all.put(ERROR_TYPE, OTHER_ERROR).build();
  }

  private boolean hasRoomFor(String sqlState) {
    if (!SQL_STATE.matcher(sqlState).matches()) {
      return false;
    }
    synchronized (states) {
      return states.contains(sqlState) || (states.size() < MOST_STATES && states.add(sqlState));
    }
  }

  private Attributes with(String key, String value) {
    return pool.toBuilder().put(key, value.toLowerCase(Locale.ROOT)).build();
  }
}
