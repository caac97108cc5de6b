package dev.sluice.internal.runtime;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the limit at which the database does the most work, by trial: it rests at one limit, tries
 * another, and keeps the better. It learns only from ticks in which callers wait, so a quiet pool
 * keeps its limit. It reads no clock, and one thread uses it. Times are in seconds.
 */
final class Tuner {
  private static final int LEAST = 2;

  /** Each trial that wins makes the next one bolder. */
  private static final double[] STEPS = {1.22, 1.5, 2};

  /** More connections must bring at least this share of their proportion in work. */
  private static final double WORTH = 0.08;

  /** No machine is steadier than this. */
  private static final double JITTER = 0.015;

  /** Holds that are longer by this factor show that something has changed. */
  static final double SLOWED = 1.5;

  private static final double SHORTEST_REST = 0.5;
  private static final double LONGEST_REST = 3;
  private static final double LONGEST_TRIAL = 1.5;

  /** How long the spread of holds, and a stall, are remembered. */
  private static final double MEMORY = 30;

  /** How long no borrow may end before the limit rises, if no usual borrow lasts nearly so long. */
  private static final double STALL = 0.2;

  /** How far a stall raises the limit at once, and how far if callers are about to fail. */
  private static final int QUICK_RISE = 8;

  private static final int URGENT_RISE = 64;

  /**
   * What the pool did since the last tick.
   *
   * @param holds the borrows that have ended, but for the {@linkplain #isLong long} ones
   * @param ages for how long each present holder has had its connection
   * @param waited whether the limit kept a caller waiting
   * @param urgency the largest part of its time that any waiter has used up
   * @param hasQuietHolder whether a holder is doing something other than wait for the database
   * @param ceiling the tightest of the pool's other limits
   */
  record Tick(
      double seconds,
      Holds holds,
      List<Double> ages,
      boolean waited,
      double urgency,
      boolean hasQuietHolder,
      boolean isLoggingIn,
      int ceiling) {

    /** Returns whether callers are about to fail. */
    boolean isUrgent() {
      return urgency > 0.2;
    }
  }

  private final LongHolders longHolders = new LongHolders();

  // The limits and loads below all leave out the long holders.

  /** The limit that it goes back to after a trial or a stall. */
  private int home;

  private int limit;

  /** What the pool's other limits leave. It never lowers {@link #home}, since it may rise again. */
  private int ceiling = Integer.MAX_VALUE;

  /** The last tick's ceiling, with the long holders. */
  private int otherLimit;

  private String reason = "it has yet to see callers wait";
  private Holds usual = Holds.NONE;

  /** What a trial must beat. Null while it rests. */
  private @Nullable Window base;

  /** Whether nobody waited in {@link #base}. */
  private boolean wasRoomy;

  // Since the limit last changed, or a rest began.
  private double age;
  private double settledAt;

  /** The ticks in which the limit kept callers waiting. */
  private Window pressed = new Window();

  private Window all = new Window();

  private boolean goesUp = true;

  /** The index in {@link #STEPS} of the next trial downwards, and of the next upwards. */
  private final int[] steps = new int[2];

  private int losses;
  private double rest = SHORTEST_REST;

  /** The typical hold when it was last known to be no sign of overload. */
  private double calm = Double.MAX_VALUE;

  /** For how long callers have waited while no borrow has ended. */
  private double silence;

  private double lastHold;
  private boolean isStalled;
  private boolean wasQuiet;
  private double sinceStall = MEMORY;

  Tuner(int start) {
    home = start;
    limit = start;
  }

  int limit() {
    return limit + longHolders.count();
  }

  String reason() {
    int aside = longHolders.count();
    return aside == 0 ? reason : reason + ", and it has added %d for long holders".formatted(aside);
  }

  /** Returns whether a borrow of this length says nothing about the limit. Any thread may ask. */
  boolean isLong(double heldSeconds) {
    return longHolders.isLong(heldSeconds);
  }

  void observe(Tick tick) {
    if (tick.holds.count() > 0) {
      usual = usual.plus(usual, -Math.min(1, tick.seconds / MEMORY)).plus(tick.holds, 1);
    }
    longHolders.observe(tick, usual, silence);
    boolean hasCeilingMoved =
        tick.ceiling != otherLimit && limit() > Math.min(tick.ceiling, otherLimit);
    if (!isStalled && (hasCeilingMoved || longHolders.areRising())) {
      beginRest(home, reason);
    }
    otherLimit = tick.ceiling;
    ceiling = Math.max(1, tick.ceiling - longHolders.count());
    int inUse = tick.ages.size() - longHolders.count();
    age += tick.seconds;
    if (isStalling(tick, inUse) || !hasSettled(tick, inUse)) {
      return;
    }
    int load = tick.waited ? Math.max(Math.min(limit, ceiling), inUse) : inUse;
    all.add(tick, load);
    if (tick.waited || load > home) {
      pressed.add(tick, load);
    }
    if (base != null) {
      judge(base);
    } else if (age - settledAt >= rest) {
      endRest();
    }
  }

  /**
   * The limit rises while no holder finishes. The holders may be long ones that no borrow has
   * outrun yet, or may all wait for a lock, and only a borrow that ends tells which. So it rises
   * quickly by a few, and then by one in each second unless callers are about to fail. It has no
   * such bound if a holder is quiet, and so may be waiting for a caller in the queue. It comes back
   * as soon as a borrow ends, unless quiet holders keep stalling.
   */
  private boolean isStalling(Tick tick, int inUse) {
    sinceStall += tick.seconds;
    if (tick.holds.count() > 0 || !tick.waited || tick.ages.isEmpty()) {
      silence = 0;
      lastHold = tick.holds.count() > 0 ? tick.holds.typical() : lastHold;
      if (isStalled) {
        boolean recurs = wasQuiet && sinceStall < MEMORY;
        sinceStall = wasQuiet ? 0 : sinceStall;
        isStalled = false;
        beginRest(recurs ? limit : home, recurs ? "holders keep stalling" : "holders finish again");
      }
      return false;
    }
    silence += tick.seconds;
    boolean isPatient = longHolders.isFlood() && !tick.hasQuietHolder;
    double patience = Math.max(isPatient ? 3 : STALL, 3 * Math.max(lastHold, usual.typical()));
    if (silence >= patience && inUse >= limit) {
      isStalled = true;
      wasQuiet = tick.hasQuietHolder;
      int highest =
          wasQuiet ? ceiling : home + Math.max(isPatient ? 0 : quickRise(tick), (int) silence - 2);
      int next = limit + Math.max(Math.min(limit, 2), (limit - home) / 2);
      limit = Math.max(limit, Math.min(Math.min(ceiling, highest), next));
      reason = "callers wait, and no holder finishes";
    }
    return isStalled;
  }

  /** Under an overload, callers are always about to fail, and a stall may be the database's own. */
  private int quickRise(Tick tick) {
    int urgentRise = longHolders.hasKeptUp() ? URGENT_RISE : 2 * QUICK_RISE;
    return Math.max(tick.isUrgent() ? urgentRise : QUICK_RISE, Math.max(home, longHolders.most()));
  }

  /** What began under the last limit, or waits for a login, says nothing about this one. */
  private boolean hasSettled(Tick tick, int inUse) {
    if (settledAt > 0) {
      return true;
    }
    double needed = 2 * Math.max(usual.typical(), tick.holds.typical());
    boolean isMoving = tick.isLoggingIn || inUse > limit + limit / 10;
    if (age >= needed && (!isMoving || age >= needed + LONGEST_TRIAL)) {
      settledAt = age;
    }
    return false;
  }

  private void endRest() {
    if (pressed.isTelling()) {
      if (pressed.holds.typical() > SLOWED * calm) {
        dive();
      }
      calm = pressed.holds.typical();
      beginTrial(pressed, false);
    } else if (all.isTelling()
        && age - settledAt >= LONGEST_REST
        && pressed.seconds < all.seconds / 2) {
      double typical = all.holds.typical();
      if (typical > SLOWED * calm && all.load() >= 2 * LEAST) {
        // Nobody waits, yet the database has slowed: there may be too many at work.
        calm = typical;
        goesUp = false;
        steps[0] = 0;
        beginTrial(all, true);
      } else {
        calm = Math.min(calm, typical);
        all = new Window();
        pressed = pressed.seconds > 0 && age < MEMORY ? pressed : new Window();
        settledAt = age;
      }
    }
  }

  private void beginTrial(Window against, boolean isRoomy) {
    int from = isRoomy ? (int) against.load() : Math.min(home, ceiling);
    int step = steps[goesUp ? 1 : 0];
    int next =
        goesUp
            ? Math.min(ceiling, Math.max(from + 1, (int) Math.round(from * STEPS[step])))
            : Math.max(LEAST, Math.min(from - 1, (int) Math.round(from / STEPS[step])));
    if (goesUp ? next <= from : next >= from) {
      turn();
      beginRest(home, reason);
      return;
    }
    moveTo(next, "it is trying %s than %d".formatted(goesUp ? "more" : "fewer", from));
    base = against;
    wasRoomy = isRoomy;
  }

  private void judge(Window against) {
    boolean isOver = age - settledAt >= Math.max(LONGEST_TRIAL, 6 * usual.typical());
    if (!pressed.isTelling()) {
      if (isOver && pressed.seconds < all.seconds / 2) {
        beginRest(goesUp ? limit : home, "few callers wait");
      } else if (age >= Math.max(MEMORY, 20 * usual.typical())) {
        beginRest(home, "too few calls end to compare");
      }
      return;
    }
    Window.Gain gain = pressed.over(against, usual);
    double change = Math.log(pressed.load() / against.load());
    // Callers are not made to wait for nothing.
    double margin = gain.value() - (wasRoomy ? WORTH : WORTH * change);
    boolean isClear = Math.abs(margin) > 2.5 * gain.error() + JITTER;
    if (!isClear && !isOver) {
      return;
    }
    String verdict =
        "%d did %.2f times the work of %d"
            .formatted(limit, Math.exp(gain.value()), Math.round(against.load()));
    boolean wins = margin > (isClear ? 0 : gain.error());
    int way = goesUp ? 1 : 0;
    boolean wasBold = steps[way] > 0;
    // A difference too small to see calls for a bolder trial, as does a clear win.
    steps[way] = isClear && !wins ? 0 : Math.min(steps[way] + 1, STEPS.length - 1);
    if (wins) {
      Window won = pressed;
      steps[1 - way] = 0;
      losses = 0;
      rest = SHORTEST_REST;
      calm = won.holds.typical();
      beginRest(limit, verdict);
      if (isClear && won.load() >= 0.9 * limit) {
        beginTrial(won, false);
      }
    } else {
      if (!isClear || !wasBold) {
        turn();
      }
      beginRest(home, verdict);
    }
  }

  /** The database has slowed sharply, so the best limit may be far below. */
  private void dive() {
    goesUp = false;
    steps[0] = STEPS.length - 1;
    losses = 0;
    rest = SHORTEST_REST;
  }

  /** Once both ways have lost, it rests for longer. */
  private void turn() {
    goesUp = !goesUp;
    if (++losses >= 2) {
      rest = Math.min(LONGEST_REST, 2 * rest);
    }
  }

  private void beginRest(int at, String why) {
    moveTo(at, why);
    home = at;
  }

  private void moveTo(int next, String why) {
    limit = next;
    reason = why;
    base = null;
    age = 0;
    settledAt = 0;
    pressed = new Window();
    all = new Window();
  }
}
