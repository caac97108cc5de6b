package dev.sluice.example.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import dev.sluice.Database;
import dev.sluice.Stats;
import dev.sluice.example.pool.Drills;
import dev.sluice.example.pool.Waits;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** The pool's counters, limits and drills. A real application lets only its operators in here. */
@Path("pool")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class PoolResource {
  @Resource(lookup = "java:app/jdbc/bank")
  private Database db;

  @Inject private Drills drills;

  @Inject private Waits waits;

  /** Returns {@link Stats} under its method names. It needs no connection, so it never waits. */
  @GET
  public Map<String, Object> stats() {
    return PoolJson.stats(db.stats());
  }

  /** Returns all that the page shows. It needs no connection either. */
  @GET
  @Path("live")
  public Map<String, Object> live() {
    Stats stats = db.stats();
    return Map.of(
        "stats", PoolJson.stats(stats),
        "limits", PoolJson.limits(db.limits(), stats),
        "waits", waits.summary(),
        "holders", db.holders().stream().map(PoolJson::holder).toList(),
        "callSites", db.callSites().stream().map(PoolJson::callSite).toList());
  }

  /** Returns the four limits, as they can be sent back. */
  @GET
  @Path("limits")
  public Map<String, Object> limits() {
    return PoolJson.limits(db.limits(), db.stats());
  }

  /** Sets all four limits, or none if one is bad or missing. */
  @PUT
  @Path("limits")
  @Consumes(APPLICATION_JSON)
  public Map<String, Object> replaceLimits(String json) {
    LimitChanges.ofAll(json).applyTo(db);
    return limits();
  }

  /** Sets the limits that are given, or none if one is bad. */
  @PATCH
  @Path("limits")
  @Consumes(APPLICATION_JSON)
  public Map<String, Object> changeLimits(String json) {
    LimitChanges.ofSome(json).applyTo(db);
    return limits();
  }

  /** Runs a burst of load, and answers when it is over. */
  @POST
  @Path("burst")
  public Map<String, Integer> burst() throws InterruptedException, ExecutionException {
    return Map.of("borrows", drills.burst(() -> {}));
  }

  /** Sets all four limits and runs a burst, or does neither while another drill is running. */
  @POST
  @Path("lesson")
  @Consumes(APPLICATION_JSON)
  public Map<String, Integer> lesson(String json) throws InterruptedException, ExecutionException {
    LimitChanges limits = LimitChanges.ofAll(json);
    return Map.of("borrows", drills.burst(() -> limits.applyTo(db)));
  }

  /** Deadlocks the pool, and answers with Sluice's report. */
  @POST
  @Path("deadlock")
  public Map<String, String> deadlock() throws InterruptedException, ExecutionException {
    return Map.of("report", drills.deadlock());
  }
}
