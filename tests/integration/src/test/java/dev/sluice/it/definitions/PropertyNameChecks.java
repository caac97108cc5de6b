package dev.sluice.it.definitions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Limits;
import dev.sluice.it.checks.Notes;
import dev.sluice.it.checks.PoolChecks;
import dev.sluice.it.checks.Transactions;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A pool's property is applied or refused, on the servers that would pass over a strange name. */
public class PropertyNameChecks extends PoolChecks {
  /** A server may set the empty value of ra.xml before or after each of these. */
  static final Pool SHOUTED = spelled("shouted", name -> name.toUpperCase(Locale.ROOT));

  static final Pool WHISPERED = spelled("whispered", name -> name.toLowerCase(Locale.ROOT));
  static final Pool CAPITALIZED =
      spelled("capitalized", name -> Character.toUpperCase(name.charAt(0)) + name.substring(1));
  static final List<Pool> MISNAMED = Arrays.stream(Mistake.values()).map(Mistake::pool).toList();

  /** A name that Sluice does not have, and what it says to use. */
  public enum Mistake {
    OTHER_POOLS("maximumPoolSize", "maxOpenConns"),
    MISTYPED("maxOpenConn", "maxOpenConns"),
    DRIVERS("currentSchema", "driverProperties");

    final String typed;
    final String advice;

    Mistake(String typed, String advice) {
      this.typed = typed;
      this.advice = advice;
    }

    Pool pool() {
      return Pool.h2("misnamed" + typed.toLowerCase(Locale.ROOT)).with(typed, "7654321");
    }
  }

  private static Pool spelled(String name, UnaryOperator<String> spell) {
    return Pool.h2(name)
        .with(spell.apply("maxOpenConns"), "3")
        .with(spell.apply("maxIdleConns"), "1")
        .with(spell.apply("connMaxLifetime"), "30m")
        .with(spell.apply("connMaxIdleTime"), "5m")
        .with(spell.apply("xa"), "true");
  }

  @Case
  public void aNameMatchesInAnyLetterCase() throws Exception {
    List<Database> all = Stream.of(SHOUTED, WHISPERED, CAPITALIZED).map(Lookup::database).toList();
    for (Database db : all) {
      assertThat(Notes.create(db).limits())
          .as(db.name())
          .isEqualTo(new Limits(3, 1, Duration.ofMinutes(5), Duration.ofMinutes(30)));
    }

    // Only XA pools can share a transaction.
    Lookup.ejb(Transactions.class).required(() -> all.forEach(db -> Notes.add(db, 1)));

    assertThat(all).allSatisfy(db -> assertThat(Notes.stored(db)).containsExactly(1));
  }

  @Case
  public void anUnknownNameFailsTheFirstCallWithTheRightOne(Mistake mistake) {
    assertThatThrownBy(() -> Lookup.database(mistake.pool()).ping())
        .isInstanceOf(DatabaseException.class)
        .hasMessageContainingAll("no property " + mistake.typed, mistake.advice)
        .hasMessageNotContaining("7654321");
  }
}
