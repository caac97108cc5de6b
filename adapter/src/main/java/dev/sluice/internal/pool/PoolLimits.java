package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.Limits;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.config.Settings;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The four limits that an operator can change in a running pool. */
public final class PoolLimits implements LimitSource {
  /** Where {@code auto} starts in a pool that had no limit. */
  private static final int FIRST_GUESS = 10;

  /**
   * {@code maxOpenConns}.
   *
   * @param tuning stands for one stretch of {@code auto}, and is null for a number
   */
  private record MaxOpen(int value, @Nullable Object tuning, String why) {}

  private final AtomicReference<MaxOpen> maxOpen = new AtomicReference<>(new MaxOpen(0, null, ""));

  /** It is {@link #NONE} for {@code auto}, which closes by time alone. Written under the lock. */
  private volatile int maxIdle;

  /** Whether nobody has set {@code maxIdleConns}, so that {@link #followDemand} may change it. */
  @GuardedBy("this")
  private boolean isMaxIdleUnset;

  private volatile long maxIdleTime;
  private volatile long maxLifetime;
  private volatile int minIdle;
  private final Suspension suspension;

  PoolLimits(Settings settings, Suspension suspension) {
    this.suspension = suspension;
    apply(settings);
  }

  /** Takes the limits from the settings, in place of any that were set while the pool ran. */
  synchronized void apply(Settings settings) {
    minIdle = settings.upkeep().minIdleConns();
    Limits initial = settings.limits();
    setMaxOpen(initial.maxOpenConns());
    setMaxIdle(initial.maxIdleConns());
    setMaxIdleTime(initial.connMaxIdleTime());
    setMaxLifetime(initial.connMaxLifetime());
    if (settings.isMaxOpenAuto()) {
      setMaxOpenAuto();
    }
    if (settings.maxIdle() == Settings.MaxIdle.AUTO) {
      setMaxIdleAuto();
    }
    isMaxIdleUnset = settings.maxIdle() == Settings.MaxIdle.UNSET;
  }

  /**
   * Returns them for a pool with so many connections open, all of which {@code auto} would keep.
   */
  Limits snapshot(int open) {
    return new Limits(
        current().value,
        isMaxIdleAuto() ? Math.max(Settings.MAX_IDLE, open) : maxIdle,
        Duration.ofNanos(maxIdleTime),
        Duration.ofNanos(maxLifetime));
  }

  private MaxOpen current() {
    return Objects.requireNonNull(maxOpen.get());
  }

  @Override
  public int callers() {
    int limit = current().value;
    return limit == 0 ? NONE : limit;
  }

  @Override
  public boolean yieldsTo(Standing caller) {
    return caller != Standing.NOTHING && tuning() != null;
  }

  @Override
  public String name() {
    return "maxOpenConns";
  }

  @Override
  public boolean isMaxOpen() {
    return true;
  }

  @Override
  public String reason() {
    MaxOpen now = current();
    if (now.tuning != null) {
      return "maxOpenConns=auto at %d, since %s".formatted(now.value, now.why);
    }
    return now.value == 0 ? "no limit" : LimitSource.super.reason();
  }

  @Override
  public String advice() {
    return tuning() == null
        ? LimitSource.super.advice()
        : "More connections would get no more done, so make the work cheaper, or allow a longer wait.";
  }

  /** Returns how many connections may be idle. */
  public int maxIdle() {
    return isDraining() ? 0 : Math.min(sessions(), Math.max(maxIdle, minIdle));
  }

  /** Returns how many are to be idle ahead of need. */
  public int minIdle() {
    return suspension.state() == Suspension.State.RUNNING ? Math.min(sessions(), minIdle) : 0;
  }

  /** Returns whether {@link #minIdle} is above 0. */
  boolean keepsMinIdle() {
    return minIdle > 0 && minIdle() > 0;
  }

  boolean isDraining() {
    return suspension.state() == Suspension.State.DRAINING;
  }

  long maxIdleTime() {
    return maxIdleTime;
  }

  long maxLifetime() {
    return maxLifetime;
  }

  /** Returns what stands for this stretch of {@code maxOpenConns=auto}, or null for a number. */
  public @Nullable Object tuning() {
    return current().tuning;
  }

  /** Sets the limit, unless that stretch is over. */
  public boolean tune(Object tuning, int limit, String why) {
    MaxOpen now = current();
    return now.tuning == tuning && maxOpen.compareAndSet(now, new MaxOpen(limit, tuning, why));
  }

  public boolean isMaxIdleAuto() {
    return maxIdle == NONE;
  }

  void setMaxOpen(int n) {
    maxOpen.set(new MaxOpen(Math.max(0, n), null, ""));
  }

  void setMaxOpenAuto() {
    maxOpen.updateAndGet(
        now ->
            now.tuning != null
                ? now
                : new MaxOpen(
                    now.value == 0 ? FIRST_GUESS : now.value,
                    new Object(),
                    "it has yet to see callers wait"));
  }

  synchronized void setMaxIdle(int n) {
    isMaxIdleUnset = false;
    maxIdle = Math.max(0, Math.min(n, NONE - 1));
  }

  public synchronized void setMaxIdleAuto() {
    isMaxIdleUnset = false;
    maxIdle = NONE;
  }

  /** Turns {@code auto} on or off if {@code maxIdleConns} is unset, and returns whether it is. */
  public synchronized boolean followDemand(boolean follows) {
    if (isMaxIdleUnset) {
      maxIdle = follows ? NONE : Settings.MAX_IDLE;
    }
    return isMaxIdleUnset;
  }

  public void setMaxIdleTime(Duration d) {
    maxIdleTime = Durations.nanos(d);
  }

  public void setMaxLifetime(Duration d) {
    maxLifetime = Durations.nanos(d);
  }
}
