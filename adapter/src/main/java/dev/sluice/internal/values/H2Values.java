package dev.sluice.internal.values;

import dev.sluice.internal.base.JdbcCall;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.Optional;

/** Values on H2. */
public final class H2Values extends ValueMapping {
  private final JdbcCall<Optional<String>> zoneSetting;

  public H2Values(JdbcCall<Optional<String>> zoneSetting) {
    this.zoneSetting = zoneSetting;
  }

  @Override
  ZoneRules askZone() throws SQLException {
    return zoneSetting.call().map(ZoneId::of).orElseGet(ZoneId::systemDefault).getRules();
  }
}
