package dev.sluice.internal.runtime;

import org.jspecify.annotations.Nullable;

/**
 * Finds the limit at which the database does the most work, by trial: it rests at one limit, tries
 * another, and keeps the better. It learns only from ticks in which callers wait, so a quiet pool
 * keeps its limit. It reads no clock, and one thread uses it.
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
  private static final double SLOWED = 1.5;

  private static final double SHORTEST_REST = 0.5;
  private static final double LONGEST_REST = 3;
  private static final double LONGEST_TRIAL = 1.5;

  /** How long the spread of holds, and a stall, are remembered. */
  private static final double MEMORY = 30;

  /**
   * What the pool did since the last.
   *
   * @param waited whether the limit kept a caller waiting
   * @param hasQuietHolder whether a holder is doing something other than wait for the database
   * @param ceiling the tightest of the pool's other limits
   */
  record Tick(
      double seconds,
      Holds holds,
      int inUse,
      boolean waited,
      boolean hasQuietHolder,
      boolean isLoggingIn,
      int ceiling) {}

  /** The limit that it goes back to. */
  private int home;

  private int limit;
  private String reason = "it has yet to see callers wait";
  private Holds usual = Holds.NONE;

  /** What a trial must beat. Null while it rests. */
  private @Nullable Window base;

  /** Whether nobody waited in that. */
  private boolean wasRoomy;

  // Since the limit last changed, or a rest began.
  private double age;
  private double settledAt;
  private Window pressed = new Window();
  private Window all = new Window();

  private boolean goesUp = true;

  /** For going down, and for going up. */
  private final int[] steps = new int[2];

  private int losses;
  private double rest = SHORTEST_REST;

  /** The typical hold when it was last known to be no sign of overload. */
  private double calm = Double.MAX_VALUE;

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
    return limit;
  }

  String reason() {
    return reason;
  }

  void observe(Tick tick) {
    if (limit > tick.ceiling) {
      home = Math.min(home, Math.max(1, tick.ceiling));
      beginRest(home, "another limit allows no more");
    }
    if (tick.holds.count() > 0) {
      usual = usual.plus(usual, -Math.min(1, tick.seconds / MEMORY)).plus(tick.holds, 1);
    }
    age += tick.seconds;
    if (isStalling(tick) || !hasSettled(tick)) {
      return;
    }
    int load = tick.waited ? Math.max(limit, tick.inUse) : tick.inUse;
    all.add(tick, load);
    if (tick.waited || load > home) {
      pressed.add(tick, load);
    }
    if (base != null) {
      judge(base, tick.ceiling);
    } else if (age - settledAt >= rest) {
      endRest(tick.ceiling);
    }
  }

  /**
   * The limit rises while no holder finishes: fast if one may be waiting for a caller that is in
   * line, and slowly if all wait for the database. It comes back at once unless the first has just
   * happened before.
   */
  private boolean isStalling(Tick tick) {
    sinceStall += tick.seconds;
    if (tick.holds.count() > 0 || !tick.waited || tick.inUse == 0) {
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
    double patience =
        Math.max(tick.hasQuietHolder ? 0.5 : 3, 3 * Math.max(lastHold, usual.typical()));
    if (silence >= patience && tick.inUse >= limit) {
      isStalled = true;
      wasQuiet = tick.hasQuietHolder;
      silence = wasQuiet ? patience : patience - 1;
      limit = Math.max(limit, Math.min(tick.ceiling, limit + 1 + (wasQuiet ? limit / 10 : 0)));
      reason = "callers wait, and no holder finishes";
    }
    return isStalled;
  }

  /** What began under the last limit, or waits for a login, says nothing about this one. */
  private boolean hasSettled(Tick tick) {
    if (settledAt > 0) {
      return true;
    }
    double needed = 2 * Math.max(usual.typical(), tick.holds.typical());
    boolean isMoving = tick.isLoggingIn || tick.inUse > limit + limit / 10;
    if (age >= needed && (!isMoving || age >= needed + LONGEST_TRIAL)) {
      settledAt = age;
    }
    return false;
  }

  private void endRest(int ceiling) {
    if (pressed.isTelling()) {
      if (pressed.holds.typical() > SLOWED * calm) {
        dive();
      }
      calm = pressed.holds.typical();
      beginTrial(pressed, false, ceiling);
    } else if (all.isTelling()
        && age - settledAt >= LONGEST_REST
        && pressed.seconds < all.seconds / 2) {
      double typical = all.holds.typical();
      if (typical > SLOWED * calm && all.load() >= 2 * LEAST) {
        // Nobody waits, yet the database has slowed: there may be too many at work.
        calm = typical;
        goesUp = false;
        steps[0] = 0;
        beginTrial(all, true, ceiling);
      } else {
        calm = Math.min(calm, typical);
        all = new Window();
        pressed = pressed.seconds > 0 && age < MEMORY ? pressed : new Window();
        settledAt = age;
      }
    }
  }

  private void beginTrial(Window against, boolean isRoomy, int ceiling) {
    int from = isRoomy ? (int) against.load() : home;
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

  private void judge(Window against, int ceiling) {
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
        beginTrial(won, false, ceiling);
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
