package dev.sluice.internal.runtime;

/**
 * Counts the holders that later borrows have far outrun, such as reports beside short queries. The
 * {@link Tuner} lets them stand outside its limit, so that they cannot starve the short callers.
 * While a lock or an overload slows every borrow alike, none is outrun. Times are in seconds.
 */
final class LongHolders {
  /** No holder is long before this age. */
  private static final double SHORTEST = 0.3;

  /**
   * So many rises of the count, beyond one in each second, show that the queue itself feeds it. It
   * takes three times as many while the database has not slowed.
   */
  private static final double FLOOD = 3;

  /** The queue must stay empty for so long before a flood is taken to be over. */
  private static final double CALM = 3;

  private static final double MEMORY = 3600;

  /** The age above which a holder is long. The threads that end borrows read it. */
  private volatile double threshold = Double.POSITIVE_INFINITY;

  /** A holder above this age was already old when a borrow that has since ended began. */
  private double outrunAge = Double.POSITIVE_INFINITY;

  private int count;
  private double most;
  private double rises;
  private double holdBeforeRises;
  private double sinceWait;
  private double sinceNoWait;
  private boolean isFlood;

  /**
   * Takes in a tick.
   *
   * @param usual the holds of late, but for the long ones
   * @param silence for how long callers have waited while no borrow has ended
   */
  void observe(Tuner.Tick tick, Holds usual, double silence) {
    double hold = tick.holds().typical();
    outrunAge += tick.seconds();
    if (hold > 0) {
      // One quick borrow among uneven ones proves little. It must do if callers are about to fail
      // in a pool that has just kept up with them.
      double spread = tick.isUrgent() && hasKeptUp() ? 0 : Math.sqrt(usual.spreadOfTypical());
      outrunAge = Math.min(outrunAge, Math.max(SHORTEST, Math.max(3, Math.exp(4 * spread)) * hold));
      holdBeforeRises = count == 0 || !tick.waited() ? hold : holdBeforeRises;
    }
    int now = (int) tick.ages().stream().filter(age -> age > outrunAge).count();
    rises = tick.waited() ? Math.max(0, rises - tick.seconds()) + (now > count ? 1 : 0) : 0;
    sinceWait = tick.waited() ? 0 : sinceWait + tick.seconds();
    sinceNoWait = tick.waited() ? sinceNoWait + tick.seconds() : 0;
    boolean isStarving = tick.isUrgent() && silence > Math.max(0.5, 3 * usual.weighted());
    if (isFlood && (sinceWait > CALM || isStarving)) {
      isFlood = false;
      rises = 0;
    } else if (rises > (hold > Tuner.SLOWED * holdBeforeRises ? FLOOD : 3 * FLOOD)) {
      isFlood = true;
    }
    count = now;
    most = Math.max(most * (1 - tick.seconds() / MEMORY), count());
    threshold = isFlood ? Double.POSITIVE_INFINITY : outrunAge;
  }

  /**
   * Returns whether the queue never empties, and keeps bringing new long holders. Then they are the
   * load itself, and to make room for each would leave no limit at all. A flood also ends if no
   * borrow does while callers are about to fail.
   */
  boolean isFlood() {
    return isFlood;
  }

  /** Returns whether their number is rising so fast that no trial would be fair. */
  boolean areRising() {
    return !isFlood && rises > 1;
  }

  int count() {
    return isFlood ? 0 : count;
  }

  /** Returns whether the queue has been empty of late, which it never is in an overload. */
  boolean hasKeptUp() {
    return sinceNoWait < CALM;
  }

  /** Returns the most that there have been at once, which fades with time. */
  int most() {
    return (int) Math.round(most);
  }

  boolean isLong(double held) {
    return held > threshold;
  }
}
