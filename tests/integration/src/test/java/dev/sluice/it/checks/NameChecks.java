package dev.sluice.it.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;

/** What a pool is called in messages and in JMX. */
public class NameChecks extends PoolChecks {
  private static final Pool UNNAMED = Pool.h2("unnamed").without("name");

  @Case
  public void aPoolWithNoNameOfItsOwnHasTheServersNameForIt() {
    assertThat(db(UNNAMED).name()).isIn("unnamed-pool", "jdbc/unnamed", "java:/jdbc/unnamed");
  }
}
