package dev.sluice.example.pool;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Reports ready while a caller can get a connection, and an answer on it, within two seconds. */
@Readiness
@ApplicationScoped
public class PoolReadiness implements HealthCheck {
  @Resource(lookup = "java:app/jdbc/bank")
  private Database db;

  @Override
  public HealthCheckResponse call() {
    HealthCheckResponseBuilder response = HealthCheckResponse.named(db.name());
    try {
      db.withTimeout(Duration.ofSeconds(2)).ping();
      return response.up().build();
    } catch (DatabaseException e) {
      // The message can name hosts and code, and a probe's endpoint is often open to all.
      return response.down().withData("cause", e.getClass().getSimpleName()).build();
    }
  }
}
