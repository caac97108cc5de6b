package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static picocli.CommandLine.ScopeType.INHERIT;

import dev.sluice.cli.Problem.Kind;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.management.Attribute;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands. One object runs one of them. */
@Command(
    name = "sluice",
    description = "Watches and controls Sluice's pools through JMX, in one JVM or several.",
    scope = INHERIT,
    mixinStandardHelpOptions = true,
    abbreviateSynopsis = true,
    versionProvider = Main.Version.class,
    exitCodeListHeading = "Exit codes:%n",
    exitCodeList = {
      "0:It was done on every instance.",
      "1:An instance refused.",
      "2:The command line is wrong.",
      "3:An instance could not be reached, refused the login, or did not answer.",
      "4:An instance has no such pool.",
      "5:A pool is not drained."
    })
public final class Main {
  private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);
  private final PrintWriter err = new PrintWriter(System.err, true, UTF_8);

  @Mixin final Targets targets = new Targets();

  @Option(names = "--json", scope = INHERIT, description = "Prints JSON with every attribute.")
  boolean json;

  /** The pools that a command is for: some by name, or all. */
  static final class Pools {
    @Parameters(paramLabel = "POOL", arity = "1..*", description = "A name that list shows.")
    List<String> names = new ArrayList<>();

    @Option(names = "--all", description = "Every pool.")
    boolean all;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Sluice " + Main.class.getPackage().getImplementationVersion()};
    }
  }

  /** What a command does to the pools that it has found. */
  private interface Step {
    void run(Fleet fleet, List<RemotePool> pools) throws InterruptedException;
  }

  private Main() {}

  /** Runs one command, and exits with its code. */
  public static void main(String[] arguments) {
    Main main = new Main();
    CommandLine line =
        new CommandLine(main)
            .setExpandAtFiles(false)
            .setSubcommandsCaseInsensitive(true)
            .registerConverter(Duration.class, LimitValues::time)
            .registerConverter(Attribute.class, LimitValues::parse)
            .registerConverter(Instance.Remote.class, Instance.Remote::parse)
            .registerConverter(
                Instance.Local.class, pid -> new Instance.Local(Long.parseLong(pid.strip())))
            .setParameterExceptionHandler(
                (e, all) -> main.misused(e.getCause() instanceof UsageException own ? own : e))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> {
                  if (e instanceof UsageException) {
                    return main.misused(e);
                  }
                  throw e;
                });
    // A call to a frozen JVM may still be blocked on a thread of its own.
    System.exit(line.execute(arguments));
  }

  private int misused(Exception mistake) {
    err.printf("%s%nSee sluice --help.%n", mistake.getMessage());
    return ExitCode.USAGE;
  }

  @Command(description = "Lists the pools.")
  int list() throws InterruptedException {
    return run(new Pools(), (fleet, pools) -> {}, this::overview);
  }

  @Command(description = "Shows a pool's attributes, holders and call sites.")
  int show(@ArgGroup(multiplicity = "1") Pools which) throws InterruptedException {
    return run(which, (fleet, pools) -> {}, pools -> Output.details(out, pools));
  }

  @Command(description = "Sets limits, until a restart or a change of the pool's properties.")
  int set(
      @Parameters(index = "0", paramLabel = "POOL", description = "A name that list shows.")
          String pool,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "LIMIT=VALUE",
              description =
                  "maxOpenConns or maxIdleConns with a number or auto; connMaxIdleTime or connMaxLifetime with a time.")
          List<Attribute> limits)
      throws InterruptedException {
    Pools which = new Pools();
    which.names.add(pool);
    Fleet.Action setAll =
        each -> {
          for (Attribute limit : limits) {
            each.set(limit);
          }
        };
    return run(
        which,
        ifAllWereFound((fleet, pools) -> fleet.tell(pools, setAll)),
        pools -> Output.table(out, pools, Output.LIMITS));
  }

  @Command(description = "Makes new callers wait. Idle connections stay open.")
  int suspend(@ArgGroup(multiplicity = "1") Pools which) throws InterruptedException {
    return run(
        which,
        ifAllWereFound((fleet, pools) -> fleet.tell(pools, pool -> pool.invoke("suspend"))),
        this::overview);
  }

  @Command(description = "Makes new callers wait, and returns once no connection is open.")
  int drain(
      @ArgGroup(multiplicity = "1") Pools which,
      @Option(
              names = "--wait",
              paramLabel = "TIME",
              defaultValue = "30s",
              description = "How long open work may take. The default is ${DEFAULT-VALUE}.")
          Duration wait)
      throws InterruptedException {
    return run(
        which, ifAllWereFound((fleet, pools) -> Drain.run(fleet, pools, wait)), this::overview);
  }

  /**
   * One instance that is down must not keep the others out of service, so it goes on regardless.
   */
  @Command(description = "Ends a suspension or a drain, on every instance that answers.")
  int resume(@ArgGroup(multiplicity = "1") Pools which) throws InterruptedException {
    return run(
        which, (fleet, pools) -> fleet.tell(pools, pool -> pool.invoke("resume")), this::overview);
  }

  /** Keeps a mistyped address or name from leaving only some of the instances changed. */
  private Step ifAllWereFound(Step change) {
    return (fleet, pools) -> {
      if (fleet.problems().isEmpty()) {
        change.run(fleet, pools);
      } else {
        err.println("Nothing was changed on any instance.");
      }
    };
  }

  private void overview(List<Map<String, Object>> pools) {
    Output.table(out, pools, Output.OVERVIEW);
  }

  /**
   * Finds the pools, takes the step, prints the pools as they then are, and returns the exit code.
   */
  private int run(Pools which, Step step, Consumer<List<Map<String, Object>>> forPeople)
      throws InterruptedException {
    if (targets.timeout.isZero()) {
      throw new UsageException("--timeout must be above 0.");
    }
    Fleet fleet = new Fleet(targets.timeout);
    List<RemotePool> pools = new ArrayList<>();
    for (Map.Entry<String, List<RemotePool>> instance :
        fleet.connect(targets.instances(), targets.environment())) {
      pools.addAll(select(which, instance.getKey(), instance.getValue(), fleet));
    }
    step.run(fleet, pools);
    List<Map<String, Object>> now = fleet.ask(pools, RemotePool::read);
    List<Problem> problems = fleet.problems();
    if (json) {
      Output.json(out, now, problems);
    } else if (!now.isEmpty() || problems.isEmpty()) {
      forPeople.accept(now);
    }
    problems.forEach(
        each -> err.println(Output.printable(each.instance + ": " + each.getMessage())));
    fleet.disconnect();
    return problems.stream().mapToInt(each -> each.kind.exitCode).min().orElse(ExitCode.OK);
  }

  private static List<RemotePool> select(
      Pools which, String instance, List<RemotePool> pools, Fleet fleet) {
    List<String> known = pools.stream().map(RemotePool::name).toList();
    String hint =
        known.isEmpty()
            ? "A pool appears when it is first used."
            : "It has " + String.join(", ", known) + ".";
    if (which.all && pools.isEmpty()) {
      fleet.report(new Problem(Kind.NO_SUCH_POOL, instance, "no pool. " + hint));
    }
    for (String name : which.names) {
      if (!known.contains(name)) {
        fleet.report(new Problem(Kind.NO_SUCH_POOL, instance, "no pool '" + name + "'. " + hint));
      }
    }
    return pools.stream()
        .filter(pool -> which.names.isEmpty() || which.names.contains(pool.name()))
        .toList();
  }
}
