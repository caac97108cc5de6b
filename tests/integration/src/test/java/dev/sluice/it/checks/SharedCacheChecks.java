package dev.sluice.it.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;
import java.util.List;
import java.util.Map;

/** JPA's shared cache would answer one tenant with the rows that it has read for another. */
public class SharedCacheChecks extends PoolChecks {
  private static final Pool CACHED = Pool.h2("cached");
  private static final Map<String, String> TENANT = Map.of("tenant", "ann");

  @Case
  public void sessionValuesAreRefusedOnThePoolOfAUnitThatMayHaveOne() {
    for (int call = 0; call < 2; call++) {
      assertThatThrownBy(() -> db(CACHED).withSessionValues(TENANT, () -> "ran"))
          .isInstanceOf(DatabaseException.class)
          .hasMessageContainingAll("'cachedNotes'", "<shared-cache-mode>NONE</shared-cache-mode>");
    }
  }

  @Case
  public void theyApplyBesideAUnitWithoutOneAndOnAPoolOfNoUnit() {
    for (Pool pool : List.of(JpaChecks.POOL, Pools.WIDE)) {
      Database db = db(pool);
      assertThat(db.withSessionValues(TENANT, () -> db.queryOne("select @tenant", String.class)))
          .isEqualTo("ann");
    }
  }
}
