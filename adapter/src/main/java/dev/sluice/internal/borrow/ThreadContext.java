package dev.sluice.internal.borrow;

import dev.sluice.Block;
import dev.sluice.DatabaseException;
import dev.sluice.TxOptions;
import dev.sluice.internal.base.Deadline;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the blocks that a thread is in ask of the connections that it borrows. Only that thread uses
 * one. Until some thread has been in such a block, nobody looks for them.
 */
public final class ThreadContext {
  private static final ThreadLocal<@Nullable ThreadContext> INNERMOST = new ThreadLocal<>();

  /** Whether any thread has been in one. */
  private static volatile boolean everUsed;

  /** What Sluice saw become of one run of a block. */
  public static final class Outcome {
    private boolean conflicted;
    private boolean mayHaveStored;
    private final Set<QueryDoubt> doubts = new HashSet<>();
    private @Nullable DatabaseException commitFailure;

    /** Gives {@code thrown} the reason for a failed commit, where a server has dropped it. */
    private void explain(Throwable thrown) {
      List<Throwable> chain =
          Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(32).toList();
      try {
        if (commitFailure != null
            && chain.stream().noneMatch(DatabaseException.class::isInstance)) {
          chain.get(chain.size() - 1).initCause(commitFailure);
        }
      } catch (IllegalStateException takesNoCause) {
        thrown.addSuppressed(commitFailure);
      }
    }

    /** Returns whether a conflict has rolled work back, and nothing can have been stored. */
    public boolean allowsRetry() {
      return conflicted
          && !mayHaveStored
          && doubts.stream().noneMatch(query -> query.mayWrite(Deadline.NONE));
    }
  }

  private final @Nullable ThreadContext outer = INNERMOST.get();

  /** Null for a request that is about every pool. */
  private final @Nullable Lender lender;

  /** A map of session values, TxOptions, an Outcome, or the owner of a transaction. */
  private final Object request;

  private ThreadContext(@Nullable Lender lender, Object request) {
    this.lender = lender;
    this.request = request;
  }

  private static <T extends @Nullable Object, X extends Exception> T within(
      @Nullable Lender lender, Object request, Block<T, X> block) throws X {
    everUsed = true;
    ThreadContext inner = new ThreadContext(lender, request);
    INNERMOST.set(inner);
    try {
      return block.run();
    } finally {
      if (inner.outer == null) {
        INNERMOST.remove();
      } else {
        INNERMOST.set(inner.outer);
      }
    }
  }

  /** Returns false if the thread is surely in none. */
  public static boolean mayBeAny() {
    return everUsed;
  }

  private static <R> @Nullable R find(Lender lender, Class<R> type) {
    for (ThreadContext each = everUsed ? INNERMOST.get() : null; each != null; each = each.outer) {
      if (type.isInstance(each.request) && each.lender != null && each.lender == lender) {
        return type.cast(each.request);
      }
    }
    return null;
  }

  // Session values

  private record Values(Map<String, String> byName) {}

  /** Runs {@code block} with these values on top of any that the thread has. */
  public static <T extends @Nullable Object, X extends Exception> T withValues(
      Lender lender, Map<String, String> values, Block<T, X> block) throws X {
    Map<String, String> all = new TreeMap<>(values(lender));
    values.forEach(
        (name, value) -> {
          if (!name.matches("[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)*")) {
            throw new IllegalArgumentException(
                "The name of a session value is like app.tenant, but this is " + name);
          }
          all.put(name, Objects.requireNonNull(value, name));
        });
    return within(lender, new Values(all), block);
  }

  public static Map<String, String> values(Lender lender) {
    Values values = find(lender, Values.class);
    return values == null ? Map.of() : values.byName;
  }

  // Transactions

  /** Runs {@code block} so that the thread's calls on that pool go to {@code transaction}. */
  public static <T extends @Nullable Object, X extends Exception> T inside(
      Lender lender, ConnectionHandle transaction, Block<T, X> block) throws X {
    return within(lender, transaction, block);
  }

  public static @Nullable ConnectionHandle transaction(Lender lender) {
    return find(lender, ConnectionHandle.class);
  }

  /** Runs {@code block} so that the JTA transactions that it begins have these options. */
  public static <T extends @Nullable Object, X extends Exception> T withOptions(
      Lender lender, TxOptions options, Block<T, X> block) throws X {
    Outcome outcome = new Outcome();
    try {
      return watching(outcome, () -> within(lender, options, block));
    } catch (Exception e) {
      outcome.explain(e);
      throw e;
    }
  }

  static @Nullable TxOptions options(Lender lender) {
    return find(lender, TxOptions.class);
  }

  /** Runs {@code block} and notes what becomes of its work, on any pool. */
  public static <T extends @Nullable Object, X extends Exception> T watching(
      Outcome outcome, Block<T, X> block) throws X {
    return within(null, outcome, block);
  }

  /** Notes work that is stored, or may be. */
  static void mayHaveStored() {
    note(outcome -> outcome.mayHaveStored = true);
  }

  /** Notes a query that is committed, and of which the catalog can tell whether it has written. */
  static void mayHaveStored(QueryDoubt query) {
    note(outcome -> outcome.doubts.add(query));
  }

  /** Returns whether a block that the thread is in wants to know what becomes of its work. */
  static boolean isWatched() {
    for (ThreadContext each = INNERMOST.get(); each != null; each = each.outer) {
      if (each.request instanceof Outcome) {
        return true;
      }
    }
    return false;
  }

  /** Notes work that a conflict has rolled back. */
  static void conflicted() {
    note(outcome -> outcome.conflicted = true);
  }

  static void failedToCommit(DatabaseException failure) {
    note(outcome -> outcome.commitFailure = failure);
  }

  private static void note(Consumer<Outcome> news) {
    for (ThreadContext each = everUsed ? INNERMOST.get() : null; each != null; each = each.outer) {
      if (each.request instanceof Outcome outcome) {
        news.accept(outcome);
      }
    }
  }
}
