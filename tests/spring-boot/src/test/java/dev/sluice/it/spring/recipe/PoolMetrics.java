package dev.sluice.it.spring.recipe;

import dev.sluice.Database;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.stereotype.Component;

@Component
public class PoolMetrics implements MeterBinder {
  private final Database db;

  public PoolMetrics(DataSource dataSource) throws SQLException {
    db = dataSource.unwrap(Database.class);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    String prefix = "db.client.connection.";
    Tags pool = Tags.of(prefix + "pool.name", db.name());
    Tags used = pool.and(prefix + "state", "used");
    Tags idle = pool.and(prefix + "state", "idle");
    registry.gauge(prefix + "count", used, db, d -> d.stats().inUse());
    registry.gauge(prefix + "count", idle, db, d -> d.stats().idle());
    registry.gauge(prefix + "max", pool, db, d -> d.stats().limit());
    registry.gauge(prefix + "pending_requests", pool, db, d -> d.stats().waiting());
    FunctionCounter.builder(prefix + "timeouts", db, d -> d.stats().timeouts())
        .tags(pool)
        .register(registry);
  }
}
