package dev.sluice.internal.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;

/** Callers, a pool and a database, in steps of a millisecond. */
final class Simulation {
  private static final double STEP = 0.001;

  /**
   * One borrow, in seconds.
   *
   * @param work what the database does, at full speed
   * @param aside what the caller does while it holds the connection
   * @param locked whether the work needs the one hot row
   */
  record Job(double work, double aside, boolean locked) {
    static Job of(double work) {
      return new Job(work, 0, false);
    }
  }

  /**
   * A load and a database.
   *
   * @param pause the mean time between a caller's borrows
   * @param speed of each statement, by how many run
   */
  record Phase(int callers, double pause, Function<Random, Job> jobs, IntToDoubleFunction speed) {}

  private static final class Caller {
    double wakesAt;
    double since;
    double work;
    double aside;
    boolean locked;
    boolean isAway = true;
  }

  private final Random random;
  private final int ceiling;
  private final Tuner tuner;
  private final boolean isFixed;
  private final List<Caller> callers = new ArrayList<>();
  private final Deque<Caller> line = new ArrayDeque<>();
  private final List<Caller> holders = new ArrayList<>();
  private double now;
  private Holds holds = Holds.NONE;
  private boolean waited;

  /** How fast the machine is during this tick. */
  private double mood = 1;

  /** How many ticks have had a caller wait. */
  int ticksWithWaits;

  /** With a {@code fixed} size of 0, the tuner chooses. */
  Simulation(long seed, int ceiling, int fixed) {
    random = new Random(seed);
    this.ceiling = ceiling;
    isFixed = fixed > 0;
    tuner = new Tuner(isFixed ? fixed : 10);
  }

  int limit() {
    return tuner.limit();
  }

  /** Returns the borrows that ended in each second. */
  double run(Phase phase, double seconds) {
    while (callers.size() < phase.callers) {
      callers.add(new Caller());
    }
    double done = 0;
    for (long step = 1; step <= Math.round(seconds / STEP); step++) {
      now += STEP;
      admit(phase);
      work(phase);
      if (step % 100 == 0) {
        if (!isFixed) {
          boolean isQuiet = holders.stream().anyMatch(holder -> holder.work <= 0);
          tuner.observe(
              new Tuner.Tick(0.1, holds, holders.size(), waited, isQuiet, false, ceiling));
        }
        done += holds.count();
        ticksWithWaits += waited ? 1 : 0;
        holds = Holds.NONE;
        waited = false;
        mood = 1 + 0.04 * random.nextGaussian();
      }
    }
    return done / seconds;
  }

  private void admit(Phase phase) {
    for (int i = 0; i < phase.callers; i++) {
      Caller caller = callers.get(i);
      if (caller.isAway && caller.wakesAt <= now) {
        caller.isAway = false;
        line.add(caller);
      }
    }
    while (holders.size() < limit() && !line.isEmpty()) {
      Caller caller = line.remove();
      Job job = phase.jobs.apply(random);
      caller.since = now - STEP;
      caller.work = job.work;
      caller.aside = job.aside;
      caller.locked = job.locked;
      holders.add(caller);
    }
    waited |= !line.isEmpty();
  }

  private void work(Phase phase) {
    int running = 0;
    for (Caller caller : holders) {
      running += caller.work > 0 ? 1 : 0;
    }
    double progress = STEP * mood * phase.speed.applyAsDouble(Math.max(1, running));
    boolean rowIsTaken = false;
    for (Iterator<Caller> each = holders.iterator(); each.hasNext(); ) {
      Caller caller = each.next();
      if (caller.work <= 0) {
        caller.aside -= STEP;
      } else if (!caller.locked || !rowIsTaken) {
        caller.work -= progress;
        rowIsTaken |= caller.locked;
      }
      if (caller.work <= 0 && caller.aside <= 0) {
        each.remove();
        holds = holds.plus(Holds.of(now - caller.since), 1);
        caller.isAway = true;
        caller.wakesAt = now + phase.pause * random.nextExponential();
      }
    }
  }
}
