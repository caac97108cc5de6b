package dev.sluice.example.rest;

import dev.sluice.CallSite;
import dev.sluice.ConnectionHolder;
import dev.sluice.Limits;
import dev.sluice.Stats;
import java.util.LinkedHashMap;
import java.util.Map;

/** Sluice's snapshots under their method names. JSON-B would see only getters. */
final class PoolJson {
  private PoolJson() {}

  static Map<String, Object> stats(Stats stats) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("maxOpen", stats.maxOpen());
    json.put("isMaxOpenAuto", stats.isMaxOpenAuto());
    json.put("limit", stats.limit());
    json.put("limitReason", stats.limitReason());
    json.put("maxIdle", stats.maxIdle());
    json.put("isMaxIdleAuto", stats.isMaxIdleAuto());
    json.put("open", stats.open());
    json.put("inUse", stats.inUse());
    json.put("idle", stats.idle());
    json.put("waiting", stats.waiting());
    json.put("borrowCount", stats.borrowCount());
    json.put("waitCount", stats.waitCount());
    json.put("waitDuration", stats.waitDuration());
    json.put("maxIdleClosed", stats.maxIdleClosed());
    json.put("maxIdleTimeClosed", stats.maxIdleTimeClosed());
    json.put("maxLifetimeClosed", stats.maxLifetimeClosed());
    json.put("brokenClosed", stats.brokenClosed());
    json.put("serverClosed", stats.serverClosed());
    json.put("dials", stats.dials());
    json.put("loginFailures", stats.loginFailures());
    json.put("timeouts", stats.timeouts());
    json.put("slowStatements", stats.slowStatements());
    json.put("leaks", stats.leaks());
    json.put("sessionResets", stats.sessionResets());
    json.put("share", stats.share());
    json.put("hostsGivenUp", stats.hostsGivenUp());
    json.put("replicaReads", stats.replicaReads());
    return json;
  }

  static Map<String, Object> limits(Limits limits, Stats stats) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("maxOpenConns", stats.isMaxOpenAuto() ? LimitChanges.AUTO : limits.maxOpenConns());
    json.put("maxIdleConns", stats.isMaxIdleAuto() ? LimitChanges.AUTO : limits.maxIdleConns());
    json.put("connMaxIdleTime", limits.connMaxIdleTime());
    json.put("connMaxLifetime", limits.connMaxLifetime());
    return json;
  }

  static Map<String, Object> holder(ConnectionHolder holder) {
    return Map.of(
        "thread", holder.thread(),
        "handle", holder.handle(),
        "age", holder.age(),
        "statement", holder.statement(),
        "isRunning", holder.isRunning(),
        "sessionId", holder.sessionId(),
        "callSite", holder.callSite());
  }

  static Map<String, Object> callSite(CallSite site) {
    return Map.of("frame", site.frame(), "held", site.held(), "longest", site.longest());
  }
}
