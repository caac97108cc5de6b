package dev.sluice.example.pool;

import dev.sluice.Database;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import org.eclipse.microprofile.metrics.MetricRegistry;
import org.eclipse.microprofile.metrics.Tag;

/** Publishes the pool under the names of OpenTelemetry's semantic conventions. */
@ApplicationScoped
public class PoolMetrics {
  @Resource(lookup = "java:app/jdbc/bank")
  private Database db;

  @Inject private MetricRegistry registry;

  void register(@Observes Startup startup) {
    // A MicroProfile tag's name cannot hold a dot. Prometheus would make it an underscore anyway.
    Tag pool = new Tag("db_client_connection_pool_name", db.name());
    Tag used = new Tag("db_client_connection_state", "used");
    Tag idle = new Tag("db_client_connection_state", "idle");

    registry.gauge("db.client.connection.count", () -> db.stats().inUse(), pool, used);
    registry.gauge("db.client.connection.count", () -> db.stats().idle(), pool, idle);
    registry.gauge("db.client.connection.pending_requests", () -> db.stats().waiting(), pool);
    registry.gauge("db.client.connection.max", () -> db.stats().limit(), pool);
    registry.gauge("db.client.connection.idle.max", () -> db.stats().maxIdle(), pool);
  }
}
