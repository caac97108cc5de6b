package dev.sluice.internal.values;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Predicate;

/**
 * The fewest decimal digits that tell a {@code Float} or a {@code Double} from its neighbours, as
 * databases write them. Before Java 19, {@link Double#toString} sometimes has more, or others.
 */
final class Digits {
  private Digits() {}

  /** Returns the nearest of the shortest decimals that read back as {@code number}. */
  static BigDecimal shortest(Number number) {
    return shortest(number, digits -> readsBack(digits, number));
  }

  /** Does the same, but never returns one that lies just halfway to a neighbour. */
  static BigDecimal shortestInside(Number number) {
    BigDecimal exact = new BigDecimal(number.doubleValue());
    // Twice as far from the number, such a decimal is the neighbour itself.
    return shortest(
        number,
        digits -> {
          BigDecimal beyond = digits.add(digits).subtract(exact);
          double near = number instanceof Float ? beyond.floatValue() : beyond.doubleValue();
          return readsBack(digits, number)
              && (beyond.compareTo(exact) == 0
                  || Double.isInfinite(near)
                  || beyond.compareTo(new BigDecimal(near)) != 0);
        });
  }

  private static BigDecimal shortest(Number number, Predicate<BigDecimal> fits) {
    BigDecimal exact = new BigDecimal(number.doubleValue());
    int guess = new BigDecimal(number.toString()).stripTrailingZeros().precision();
    for (int digits = Math.max(1, guess - 2); ; digits++) {
      // Above a power of two the neighbour is further away, so rounding up may be the one that
      // fits.
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal rounded = exact.round(new MathContext(digits, mode));
        if (fits.test(rounded)) {
          return rounded.stripTrailingZeros();
        }
      }
    }
  }

  private static boolean readsBack(BigDecimal digits, Number number) {
    String text = digits.toString();
    return (number instanceof Float ? Float.parseFloat(text) : Double.parseDouble(text))
        == number.doubleValue();
  }

  /** Returns whether {@code decimal} is how Java or a database writes {@code number}. */
  static boolean areOf(Number number, BigDecimal decimal) {
    return decimal.compareTo(new BigDecimal(number.toString())) == 0
        || decimal.compareTo(shortest(number)) == 0
        || decimal.compareTo(shortestInside(number)) == 0;
  }

  /** Returns the exponent of the first digit. */
  static int exponentOf(BigDecimal decimal) {
    return decimal.precision() - decimal.scale() - 1;
  }
}
