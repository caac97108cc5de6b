package dev.sluice.internal.connection;

import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.dialect.LoginContext;
import dev.sluice.internal.values.ZoneCache;
import java.util.function.Consumer;

/** What the connections that log in under one set of settings know together. */
public final class SharedKnowledge {
  final ZoneCache zones = new ZoneCache();
  final SchemaChanges schemaChanges = new SchemaChanges();
  final DeadlineTimer deadlines;
  final OrdinaryTables tables;
  final LoginContext login;
  final Writers writers;

  SharedKnowledge(Settings settings, Scheduler scheduler, Writers writers, Consumer<String> warn) {
    this.writers = writers;
    deadlines = new DeadlineTimer(scheduler);
    tables = new OrdinaryTables(schemaChanges, scheduler);
    login = new LoginContext(settings.initSql(), warn);
  }
}
