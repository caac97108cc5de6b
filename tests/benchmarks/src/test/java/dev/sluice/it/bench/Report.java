package dev.sluice.it.bench;

import java.util.Locale;

/** Prints figures and bars. A missed bar fails nothing, since speed depends on the machine. */
final class Report {
  private Report() {}

  static void heading(String title) {
    System.out.printf("%n== %s%n", title);
  }

  static void figure(String label, Samples samples, String unit) {
    System.out.printf(
        Locale.ROOT,
        "   %-52s %,11.1f %-5s (middle half %,.1f to %,.1f)%n",
        label,
        samples.median(),
        unit,
        samples.quantile(0.25),
        samples.quantile(0.75));
  }

  static void duel(String label, double micros, double speed, double serverMicros) {
    System.out.printf(Locale.ROOT, "   %-52s %,12.3f us %6.2f times as fast", label, micros, speed);
    if (serverMicros > 0) {
      System.out.printf(Locale.ROOT, ", %,.0f us of the database's CPU", serverMicros);
    }
    System.out.println();
  }

  static void value(String label, double value) {
    System.out.printf(Locale.ROOT, "   %-52s %,12.2f%n", label, value);
  }

  static void atLeast(String label, double value, double bar) {
    bar(label, value, "at least", bar, value >= bar);
  }

  static void atMost(String label, double value, double bar) {
    bar(label, value, "at most", bar, value <= bar);
  }

  private static void bar(String label, double value, String side, double bar, boolean met) {
    System.out.printf(
        Locale.ROOT,
        "   %-52s %,12.2f      %s: %s %s%n",
        label,
        value,
        met ? "met" : "MISSED",
        side,
        bar);
  }
}
