package dev.sluice.internal.server.glassfish;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.jta.Recovery;
import dev.sluice.internal.server.Internals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The transaction service of GlassFish and Payara, and what Sluice adds to it. The server logs each
 * decision to commit. But by default it never reads that log. When it does, it does so once,
 * without the pools of annotations or of later deployments, and then forgets. So Sluice reads the
 * log too, as it starts, and finishes its own branches as each pool appears.
 */
final class GlassFishTransactions {
  private static final String SERVICE = "configs.config.server-config.transaction-service.";
  private static final Pattern TEMPORARY_ROOT =
      Pattern.compile("[/\\\\]payaramicro-(rt)?\\d+tmp[/\\\\]");

  /** The versions of Payara and GlassFish whose logs Sluice's crash tests have read. */
  private static final Set<String> TESTED = Set.of("6.2025.9", "6.2025.10", "7.2026.11", "7.0.21");

  private final Object runtime;
  private final Object settings;
  private final Class<?> configuration;
  private final Class<?> states;
  private final ThisRun thisRun;
  private final EarlierRuns earlier;
  private final Scheduler scheduler;
  private final PoolSearch search;

  private GlassFishTransactions(Object runtime, Scheduler scheduler) {
    this.runtime = runtime;
    this.scheduler = scheduler;
    Object delegate = get(get(runtime, "getTransactionManager"), "getDelegate");
    Object config =
        get(get(get(runtime, "getDomain"), "getServerNamed", instanceName()), "getConfig");
    settings =
        get(
            config,
            "getExtensionByType",
            Internals.type(delegate, "com.sun.enterprise.transaction.config.TransactionService"));
    configuration = Internals.type(delegate, "com.sun.jts.CosTransactions.Configuration");
    states = Internals.type(delegate, "com.sun.jts.CosTransactions.TransactionState");
    boolean isTested =
        Internals.orElse(
            this::isTestedVersion,
            false,
            "tell its version, and rolls back no branch after a crash");
    thisRun = new ThisRun(isTested);
    earlier = new EarlierRuns(isTested);
    search = new PoolSearch(scheduler, earlier, new GlassFishResources(runtime)::lookUpNewOnes);
  }

  /** Reads the log before it returns, and so before the server's own recovery can cut it. */
  static GlassFishTransactions start(GlassFishRuntime server, Scheduler scheduler) {
    GlassFishTransactions service = new GlassFishTransactions(server.runtime, scheduler);
    service.readEarlierRuns();
    return service;
  }

  private boolean isTestedVersion() {
    // The connector runtime's module may not import that package, but it does another beside it.
    Class<?> beside = Internals.type(runtime, "com.sun.enterprise.util.i18n.StringManager");
    Class<?> version = Internals.type(beside, "com.sun.appserv.server.util.Version");
    return TESTED.contains(get(version, "getVersionNumber").toString());
  }

  void stop() {
    thisRun.stop();
  }

  private void readEarlierRuns() {
    if (earlier.read(logDirectory(), this::currentRun)) {
      search.begin();
    }
  }

  /** Returns null until the server's first XA transaction. */
  private @Nullable String currentRun() {
    return Internals.nullableField(states, "TIDTemplate") instanceof byte[] template
        ? TransactionId.of(template).run()
        : null;
  }

  private @Nullable String inForce(String property) {
    return (String) call(configuration, "getPropertyValue", "com.sun.jts." + property);
  }

  /** Works it out as the server will. Asking would freeze settings that an admin may yet change. */
  private Path logDirectory() {
    String known = inForce("logDirectory");
    if (known != null) {
      return Path.of(known);
    }
    String root = Objects.toString(call(get(runtime, "getDomain"), "getLogRoot"), "../logs");
    String chosen =
        System.getProperty("TX-LOG-DIR", Objects.toString(call(settings, "getTxLogDir"), ""));
    return Path.of(root).resolve(chosen).resolve(instanceName()).resolve("tx");
  }

  private static String instanceName() {
    return System.getProperty("com.sun.aas.instanceName", "server");
  }

  private boolean logsToDatabase() {
    return (boolean) get(configuration, "isDBLoggingEnabled");
  }

  /** Returns null unless this server decides the transaction, and logs that in files. */
  private @Nullable TransactionId inOwnLog(Xid xid) {
    TransactionId id = TransactionId.of(xid);
    return id != null && id.run().equals(currentRun()) && !logsToDatabase() ? id : null;
  }

  @Nullable String whyNeverRecovered(Xid xid, boolean isAnnotationsPool) {
    if (!logsToDatabase()) {
      if ((boolean) get(configuration, "isFileLoggingDisabled")) {
        return "the server keeps no transaction log. Set "
            + SERVICE
            + "property.disable-distributed-transaction-logging=false and restart";
      } else if (TEMPORARY_ROOT.matcher(logDirectory().toString()).find()) {
        return "the transaction log is in Payara Micro's temporary directory. Start it with --rootDir, or set "
            + SERVICE
            + "tx-log-dir, to a directory that lasts";
      }
    }
    if (inOwnLog(xid) != null) {
      return null;
    }
    String only =
        "only the server can recover a transaction that it has imported or logs to a database, and ";
    if (!"true".equals(inForce("ManualRecovery"))) {
      return only + "its recovery is off. Set " + SERVICE + "automatic-recovery=true and restart";
    }
    return isAnnotationsPool
        ? only + "it passes over a ConnectionFactoryDefinition. Define the pool in the domain"
        : null;
  }

  /** Returns the transaction's id if Sluice would finish it after a crash, and else null. */
  @Nullable TransactionId keepsNotesOn(Xid xid) {
    return Internals.orNull(() -> inOwnLog(xid), "finish two-phase commits after a crash");
  }

  Coordinator.Notes notes(Xid xid) throws IOException {
    TransactionId id = keepsNotesOn(xid);
    return id == null ? Coordinator.Notes.NONE : thisRun.notes(logDirectory(), id);
  }

  Runnable leftoversOf(JdbcCall<Lender> pool) {
    // The log's place may have been set since the adapter started.
    readEarlierRuns();
    return earlier.isEmpty() ? () -> {} : new LeftoverScan(scheduler, earlier, pool)::offer;
  }

  /** The server rolls back whatever its log no longer has, even if Sluice knows better. */
  boolean leavesToServer(Xid xid, Recovery recovery) {
    EarlierRuns.Outcome outcome = earlier.outcomeOf(xid);
    if (outcome == EarlierRuns.Outcome.NOT_SLUICES) {
      outcome = EarlierRuns.outcomeInNotes(delegatedLogs(), xid);
      if (outcome == EarlierRuns.Outcome.COMMITTED) {
        recovery.commitSoon(xid);
      } else {
        LeftoverScan.leave(xid, outcome, recovery);
      }
    }
    return outcome.isSafeWithServer();
  }

  /** Returns the logs of other instances that this one has been asked to recover. */
  private List<Path> delegatedLogs() {
    return Internals.orElse(
        () ->
            Stream.of(
                    ((Map<?, ?>) field(configuration, "logPathToServernametable"))
                        .keySet()
                        .toArray())
                .map(directory -> Path.of(directory.toString()))
                .toList(),
        List.of(),
        "hold a last agent's branches in a delegated recovery");
  }
}
