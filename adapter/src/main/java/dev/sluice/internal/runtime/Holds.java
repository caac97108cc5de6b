package dev.sluice.internal.runtime;

/**
 * Borrows that have ended, summed so that two lots can be compared. Times are in seconds.
 *
 * @param failures how many statements failed meanwhile
 */
record Holds(
    double count, double failures, double sum, double squares, double logs, double logSquares) {
  static final Holds NONE = new Holds(0, 0, 0, 0, 0, 0);

  static Holds of(double seconds) {
    double log = Math.log(Math.max(seconds, 1e-7));
    return new Holds(1, 0, seconds, seconds * seconds, log, log * log);
  }

  /** Adds {@code other}, times {@code weight}. */
  Holds plus(Holds other, double weight) {
    return new Holds(
        count + weight * other.count,
        failures + weight * other.failures,
        sum + weight * other.sum,
        squares + weight * other.squares,
        logs + weight * other.logs,
        logSquares + weight * other.logSquares);
  }

  double mean() {
    return count == 0 ? 0 : sum / count;
  }

  /** Returns the length of the hold that a connection in use is likely to be in. */
  double weighted() {
    return squares / sum;
  }

  /** Returns the geometric mean, which a few long holds hardly move. */
  double typical() {
    return count == 0 ? 0 : Math.exp(logs / count);
  }

  /** Returns the variance of one hold, as a share of the mean's square. */
  double spreadOfMean() {
    return Math.max(0, squares * count / (sum * sum) - 1);
  }

  /** Returns the same for {@link #typical}. */
  double spreadOfTypical() {
    return Math.max(0, logSquares / count - Math.pow(logs / count, 2));
  }

  /** Returns the share that was work done. A failure is quick, and counts for little. */
  double success() {
    return 1 - 0.9 * Math.min(1, failures / count);
  }
}
