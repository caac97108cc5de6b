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
   * @param callers how many borrow again and again
   * @param pause the mean time between such a caller's borrows
   * @param visitors how many more come in each second, whatever has become of the earlier ones
   * @param speed of each statement, by how many run
   */
  record Phase(
      int callers,
      double pause,
      double visitors,
      Function<Random, Job> jobs,
      IntToDoubleFunction speed) {
    Phase(int callers, double pause, Function<Random, Job> jobs, IntToDoubleFunction speed) {
      this(callers, pause, 0, jobs, speed);
    }
  }

  private static final class Caller {
    /** Null for one of the phase's own jobs. */
    Job job;

    double wakesAt;
    double since;
    double work;
    double aside;
    boolean locked;
    boolean isAway = true;
  }

  private final Random random;
  private final Tuner tuner;
  private final boolean isFixed;
  private final List<Caller> callers = new ArrayList<>();
  private final Deque<Caller> line = new ArrayDeque<>();
  private final List<Caller> holders = new ArrayList<>();
  private final List<Double> waits = new ArrayList<>();
  private double now;
  private Holds holds = Holds.NONE;
  private boolean waited;

  /** How fast the machine is during this tick. */
  private double mood = 1;

  /** The tightest of the pool's other limits. */
  int ceiling;

  double maxWait = 60;

  /** How many ticks have had a caller wait. */
  int ticksWithWaits;

  int done;
  int failed;

  /** With a {@code fixed} size of 0, the tuner chooses. */
  Simulation(long seed, int ceiling, int fixed) {
    random = new Random(seed);
    this.ceiling = ceiling;
    isFixed = fixed > 0;
    tuner = new Tuner(isFixed ? fixed : 10);
  }

  int limit() {
    return Math.min(ceiling, tuner.limit());
  }

  /** Returns the wait that so many hundredths of the served callers stayed within. */
  double waitAt(int percentile) {
    return waits.stream().sorted().toList().get((waits.size() - 1) * percentile / 100);
  }

  /** Has so many callers come at once, each for one job. */
  void visit(int count, Job job) {
    for (int i = 0; i < count; i++) {
      enqueue(new Caller(), job);
    }
  }

  private void enqueue(Caller caller, Job job) {
    caller.isAway = false;
    caller.since = now;
    caller.job = job;
    line.add(caller);
  }

  /** Returns the borrows that ended in each second. */
  double run(Phase phase, double seconds) {
    while (callers.size() < phase.callers) {
      callers.add(new Caller());
    }
    int doneBefore = done;
    for (long step = 1; step <= Math.round(seconds / STEP); step++) {
      now += STEP;
      admit(phase);
      work(phase);
      if (step % 100 == 0) {
        if (!isFixed) {
          tuner.observe(tick());
        }
        ticksWithWaits += waited ? 1 : 0;
        holds = Holds.NONE;
        waited = false;
        mood = 1 + 0.04 * random.nextGaussian();
      }
    }
    return (done - doneBefore) / seconds;
  }

  private Tuner.Tick tick() {
    return new Tuner.Tick(
        0.1,
        holds,
        holders.stream().map(holder -> now - holder.since).toList(),
        waited,
        line.isEmpty() ? 0 : (now - line.element().since) / maxWait,
        holders.stream().anyMatch(holder -> holder.work <= 0),
        false,
        ceiling);
  }

  private void admit(Phase phase) {
    for (int i = 0; i < phase.callers; i++) {
      Caller caller = callers.get(i);
      if (caller.isAway && caller.wakesAt <= now) {
        enqueue(caller, null);
      }
    }
    if (phase.visitors > 0 && random.nextDouble() < phase.visitors * STEP) {
      visit(1, null);
    }
    while (!line.isEmpty() && now - line.element().since > maxWait) {
      line.remove().isAway = true;
      failed++;
    }
    while (holders.size() < limit() && !line.isEmpty()) {
      Caller caller = line.remove();
      waits.add(now - caller.since);
      Job job = caller.job != null ? caller.job : phase.jobs.apply(random);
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
        done++;
        if (!tuner.isLong(now - caller.since)) {
          holds = holds.plus(Holds.of(now - caller.since), 1);
        }
        caller.isAway = true;
        caller.wakesAt = now + phase.pause * random.nextExponential();
      }
    }
  }
}
