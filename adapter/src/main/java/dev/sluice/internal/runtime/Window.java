package dev.sluice.internal.runtime;

/** What a pool did over some ticks. */
final class Window {
  Holds holds = Holds.NONE;
  double seconds;
  private double loadSeconds;

  /** Adds a tick in which {@code load} connections were at work. */
  void add(Tuner.Tick tick, int load) {
    holds = holds.plus(tick.holds(), 1);
    seconds += tick.seconds();
    loadSeconds += load * tick.seconds();
  }

  double load() {
    return loadSeconds / seconds;
  }

  /** Returns whether it has seen enough to be judged. */
  boolean isTelling() {
    return holds.count() >= 12 && seconds >= Math.max(0.3, 2 * holds.typical());
  }

  /**
   * The logarithm of one window's work over another's.
   *
   * @param error its standard error
   */
  record Gain(double value, double error) {}

  /**
   * By Little's law, work is load over the mean hold. Where rare long holds make that mean a matter
   * of luck, the typical hold is trusted instead. {@code usual} shows how the holds spread.
   */
  Gain over(Window base, Holds usual) {
    double common = Math.log(load() * holds.success() / (base.load() * base.holds.success()));
    double byMean = common - Math.log(holds.mean() / base.holds.mean());
    double byTypical = common - Math.log(holds.typical() / base.holds.typical());
    double perHold = 1 / holds.count() + 1 / base.holds.count();
    double meanVariance = usual.spreadOfMean() * perHold;
    double typicalVariance = usual.spreadOfTypical() * perHold;
    double mayDiffer = Math.pow(Math.log(load() / base.load()) / 2, 2) + typicalVariance;
    // The long holds that end in a short window began before it.
    double span = Math.min(1, seconds / (4 * Math.max(usual.weighted(), holds.weighted())));
    double trust = span * span * mayDiffer / (mayDiffer + meanVariance + 1e-12);
    return new Gain(
        trust * byMean + (1 - trust) * byTypical,
        trust * Math.sqrt(meanVariance) + (1 - trust) * Math.sqrt(typicalVariance));
  }
}
