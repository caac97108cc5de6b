package dev.sluice.example.pool;

import static dev.sluice.example.bank.Refusal.Reason.CONFLICT;

import dev.sluice.Cancellation;
import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolDeadlockException;
import dev.sluice.example.bank.Refusal;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** Puts the pool under strain, for the page to show. One drill runs at a time. */
@ApplicationScoped
public class Drills {
  private static final int BURST_CALLERS = 24;
  private static final Duration BURST_LENGTH = Duration.ofSeconds(4);
  private static final int HOARDERS = 4;
  private static final int MOST_HOARDED = 16;
  private static final Duration HOARDING_LIMIT = Duration.ofSeconds(15);
  private static final Duration WORK = Duration.ofMillis(150);

  private final Semaphore turn = new Semaphore(1);

  @Resource(lookup = "java:app/jdbc/bank")
  private Database db;

  @Resource private ManagedExecutorService executor;

  /**
   * Lets many callers borrow and return connections for a while. Returns how often they did.
   *
   * @param setUp runs first, unless the burst is refused because another drill is running
   */
  public int burst(Runnable setUp) throws InterruptedException, ExecutionException {
    Cancellation end = Cancellation.after(BURST_LENGTH);
    return together(setUp, BURST_CALLERS, () -> borrowUntil(end));
  }

  /** Deadlocks the pool, and returns the report with which Sluice ended that. */
  public String deadlock() throws InterruptedException, ExecutionException {
    Database bounded = db.with(Cancellation.after(HOARDING_LIMIT));
    CompletableFuture<String> report = new CompletableFuture<>();
    int borrows = together(() -> {}, HOARDERS, () -> hoard(bounded, MOST_HOARDED, report));
    if (!report.isDone()) {
      throw new Refusal(
          CONFLICT,
          "No deadlock was reported after %s borrows. Lower maxOpenConns, or set deadlockTimeout."
              .formatted(borrows));
    }
    return report.get();
  }

  private int borrowUntil(Cancellation end) throws InterruptedException {
    int borrows = 0;
    while (true) {
      try (Conn conn = db.with(end).conn()) {
        borrows++;
        conn.queryRow("select count(*) from account", Long.class);
        Thread.sleep(WORK.toMillis());
      } catch (DeadlineExceededException timeIsUp) {
        return borrows;
      }
    }
  }

  /** The bug on show: it keeps its connection while it asks for another. */
  private int hoard(Database pool, int wanted, CompletableFuture<String> report)
      throws InterruptedException {
    if (wanted == 0 || report.isDone()) {
      return 0;
    }
    try (Conn unused = pool.conn()) {
      Thread.sleep(WORK.toMillis());
      return 1 + hoard(pool, wanted - 1, report);
    } catch (PoolDeadlockException e) {
      report.complete(e.getMessage());
      return 0;
    } catch (DeadlineExceededException timeIsUp) {
      return 0;
    }
  }

  /** Runs the task on that many threads at once, and adds up their results. */
  private int together(Runnable setUp, int threads, Callable<Integer> task)
      throws InterruptedException, ExecutionException {
    if (!turn.tryAcquire()) {
      throw new Refusal(CONFLICT, "A burst or deadlock is running. Try again when it ends.");
    }
    try {
      setUp.run();
      int sum = 0;
      for (Future<Integer> result : executor.invokeAll(Collections.nCopies(threads, task))) {
        sum += result.get();
      }
      return sum;
    } finally {
      turn.release();
    }
  }
}
