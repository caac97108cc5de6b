package dev.sluice.it.databases.cases;

import static java.util.stream.Collectors.averagingInt;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.util.Throwables.getStackTrace;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolDeadlockException;
import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Load;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.runner.Case;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Transfers on PostgreSQL and MariaDB, while one fault follows another. */
public class ChaosCases {
  private static final Duration LENGTH = Duration.ofSeconds(60);
  private static final int THREADS = 32;
  private static final int ACCOUNTS = 4;

  /** What a caller was told, and how. */
  private record Verdict(Outcome outcome, Cause cause, String account) {
    static final Verdict STORED = new Verdict(Outcome.STORED, Cause.NONE, "");

    static Verdict of(Outcome outcome, Exception failure) {
      String trace = getStackTrace(failure);
      assertThat(trace).doesNotContain(PoolDeadlockException.class.getName());
      return new Verdict(
          outcome, Cause.of(failure), trace.substring(0, Math.min(trace.length(), 2000)));
    }
  }

  /** Why a transfer may fail. Any other failure is not the faults' doing, and ends the run. */
  private enum Cause {
    NONE,
    GIVEN_UP,
    DEADLINE,
    CONNECTION_LOST,
    /** Payara's exception does not say why, so a fault must have struck during the transfer. */
    JTA_COMMIT;

    /** A connection error, PostgreSQL's shutdown or kill, and MariaDB's kill. */
    private static final String LOST = "08...|57P0[123]|70100";

    static Cause of(Exception failure) {
      for (Throwable link = failure; link != null; link = link.getCause()) {
        if (link instanceof GivenUp) {
          return GIVEN_UP;
        } else if (link instanceof DeadlineExceededException) {
          return DEADLINE;
        } else if (String.valueOf(sqlState(link)).matches(LOST)) {
          return CONNECTION_LOST;
        }
      }
      if (failure.getClass().getPackageName().equals("jakarta.transaction")) {
        return JTA_COMMIT;
      }
      throw new AssertionError("No fault explains this failure", failure);
    }

    /** A connection that Sluice cut, as after a slow cancel, has no exception of the driver's. */
    private static String sqlState(Throwable failure) {
      return failure instanceof DatabaseException own
          ? own.sqlState()
          : failure instanceof SQLException drivers ? drivers.getSQLState() : null;
    }
  }

  /** A transfer stops half way, so that a statement outside its transaction would show. */
  private static final class GivenUp extends SQLException {
    private static final long serialVersionUID = 1;
  }

  private enum Route {
    HANDLE,
    JTA_LOCAL,
    ONE_PHASE,
    TWO_PHASE
  }

  private enum Outcome {
    STORED,
    NOT_STORED,
    UNKNOWN
  }

  private enum Fault {
    KILL,
    SILENCE,
    RESTART,
    LOST_REPLY,
    CUT
  }

  @Case(on = Engine.POSTGRES, seconds = 300)
  public String noAcknowledgedTransferIsLostOrAppliedTwice(Site postgres) throws Exception {
    List<Bank> banks = List.of(new Bank(postgres), new Bank(postgres.partner()));
    List<Fault> faults = List.of(Fault.values());
    Random lengths = new Random(1);
    int struck = 0;
    Set<Long> spanning = ConcurrentHashMap.newKeySet();

    Map<String, Queue<Verdict>> byRoute = new ConcurrentHashMap<>();
    Load.Step step =
        (id, random) -> {
          Face face = Face.alternating(id);
          Bank bank = banks.get(random.nextInt(2));
          Route route = Route.values()[random.nextInt(Route.values().length)];
          List<Bank> used = route == Route.TWO_PHASE ? banks : List.of(bank);
          long start = System.nanoTime();
          Verdict verdict =
              switch (route) {
                case HANDLE -> bank.onHandle(face, id, random);
                case JTA_LOCAL -> inJta(face, List.of(bank.local), id, random);
                case ONE_PHASE -> inJta(face, List.of(bank.xa), id, random);
                case TWO_PHASE ->
                    inJta(face, List.of(banks.get(0).xa, banks.get(1).xa), id, random);
              };
          if (verdict.cause() == Cause.JTA_COMMIT) {
            assertThat(used)
                .as("struck, for %s", verdict)
                .anyMatch(each -> each.wasStruckSince(start));
          }
          byRoute
              .computeIfAbsent(route + " " + face, k -> new ConcurrentLinkedQueue<>())
              .add(verdict);
          if (route == Route.TWO_PHASE) {
            spanning.add(id);
          }
          for (Bank each : used) {
            each.record(id, verdict);
          }
        };
    try (Load load = new Load(postgres, THREADS, step)) {
      Instant end = Instant.now().plus(LENGTH);
      while (Instant.now().isBefore(end) && !load.reached(Long.MAX_VALUE)) {
        banks.get(struck % 2).suffer(faults.get(struck / 2 % faults.size()), lengths);
        struck++;
      }
    }

    assertThat(struck).as("faults").isGreaterThanOrEqualTo(2 * faults.size());
    Set<Long> onPostgres = banks.get(0).audit();
    Set<Long> onMariaDb = banks.get(1).audit();
    assertThat(spanning.stream().filter(id -> onPostgres.contains(id) != onMariaDb.contains(id)))
        .as("stored on one side only")
        .isEmpty();
    spanning.retainAll(onPostgres);
    assertThat(spanning).as("stored in two phases").isNotEmpty();
    List<Verdict> all = byRoute.values().stream().flatMap(Queue::stream).toList();
    String report =
        "%d faults; %d stored in two phases; %s; by cause %s"
            .formatted(
                struck,
                spanning.size(),
                banks,
                all.stream().collect(groupingBy(Verdict::cause, TreeMap::new, counting())));
    assertThat(share(all, Outcome.STORED)).as("stored, of %s", report).isGreaterThan(0.5);
    assertThat(share(all, Outcome.UNKNOWN)).as("unknown, of %s", report).isLessThan(0.01);
    // A fault on either database fails a transfer that spans both.
    byRoute.forEach(
        (route, verdicts) ->
            assertThat(share(verdicts, Outcome.STORED))
                .as("stored by %s", route)
                .isGreaterThan(0.25));
    return report;
  }

  /** The outcome's share of the transfers that were meant to be stored. */
  private static double share(Collection<Verdict> verdicts, Outcome outcome) {
    return verdicts.stream()
        .filter(verdict -> verdict.cause() != Cause.GIVEN_UP)
        .collect(averagingInt(verdict -> verdict.outcome() == outcome ? 1 : 0));
  }

  private static Verdict inJta(Face face, List<Database> pools, long id, Random random)
      throws Exception {
    UserTransaction jta = Lookup.userTransaction();
    jta.begin();
    try {
      for (Database pool : pools) {
        move(face.on(pool), id, random);
      }
    } catch (DatabaseException | SQLException e) {
      jta.rollback();
      return Verdict.of(Outcome.NOT_STORED, e);
    }
    try {
      jta.commit();
      return Verdict.STORED;
    } catch (RollbackException e) {
      return Verdict.of(Outcome.NOT_STORED, e);
    } catch (HeuristicMixedException | HeuristicRollbackException | SystemException e) {
      assertThat(jta.getStatus()).isEqualTo(Status.STATUS_NO_TRANSACTION);
      return Verdict.of(Outcome.UNKNOWN, e);
    }
  }

  /** Locks the lower account first, so that the database has no deadlock to break. */
  private static void move(Sql sql, long id, Random random) throws SQLException {
    int payer = 1 + random.nextInt(ACCOUNTS - 1);
    int payee = payer + 1;
    int amount = random.nextInt(-100, 100);
    sql.exec("insert into ledger values (?, ?, ?, ?)", id, payer, payee, amount);
    if (id % 7 == 0) {
      throw new GivenUp();
    }
    sql.exec("update account set n = n - ? where id = ?", amount, payer);
    sql.exec("update account set n = n + ? where id = ?", amount, payee);
  }

  /** One database's ledger, and what the callers were told about it. */
  private static final class Bank {
    private final Site site;
    private final Database local;
    private final Database xa;
    private final Map<Long, Verdict> verdicts = new ConcurrentHashMap<>();
    private final AtomicLong acknowledged = new AtomicLong();

    /** When its last fault ended, or null during one. */
    private volatile Long calmSince = System.nanoTime();

    Bank(Site site) throws SQLException {
      this.site = site;
      local = site.pool(Purpose.LOCAL).withTimeout(Duration.ofSeconds(1));
      xa = site.pool(Purpose.XA).withTimeout(Duration.ofSeconds(1));
      // It has no key, so that a transfer applied twice would show.
      site.outside().exec("create table ledger (id bigint, payer int, payee int, amount int)");
    }

    void record(long id, Verdict verdict) throws InterruptedException {
      verdicts.put(id, verdict);
      if (verdict.outcome() == Outcome.STORED) {
        acknowledged.incrementAndGet();
      } else {
        // Callers that spin on a database that is down would starve its restart.
        Thread.sleep(20);
      }
    }

    boolean wasStruckSince(long time) {
      Long since = calmSince;
      return since == null || since - time > 0;
    }

    /** Causes the fault, then waits for proof that the pools have recovered from it. */
    void suffer(Fault fault, Random random) throws Exception {
      calmSince = null;
      switch (fault) {
        case KILL -> {
          site.killSessions(Purpose.LOCAL);
          site.killSessions(Purpose.XA);
        }
        case SILENCE -> {
          site.relay().silence();
          Thread.sleep(500 + random.nextInt(2000));
          site.relay().heal();
        }
        case RESTART -> site.whileDown(() -> null);
        case LOST_REPLY ->
            site.relay().dropReplyTo(site.engine() == Engine.MARIADB ? "commit" : "");
        case CUT -> site.relay().cut();
      }
      // A reply is lost only once there is one.
      calmSince = fault == Fault.LOST_REPLY ? null : System.nanoTime();
      long before = acknowledged.get();
      await().atMost(Duration.ofSeconds(45)).until(() -> acknowledged.get() > before + 50);
      if (calmSince == null) {
        calmSince = System.nanoTime();
      }
    }

    /** Checks the ledger against the verdicts and the balances, and returns its ids. */
    Set<Long> audit() throws SQLException {
      await().until(() -> site.outside().rows(site.engine().preparedBranches()).isEmpty());
      await().until(() -> site.busySessions(Purpose.LOCAL).isEmpty());
      await().until(() -> site.busySessions(Purpose.XA).isEmpty());
      List<Long> ledger = site.outside().numbers("select id from ledger");
      Set<Long> stored = new HashSet<>(ledger);

      assertThat(stored).as("transfers, each once").hasSize(ledger.size());
      assertThat(told(Outcome.STORED)).as("lost").filteredOn(id -> !stored.contains(id)).isEmpty();
      assertThat(told(Outcome.NOT_STORED).stream().filter(stored::contains).map(verdicts::get))
          .as("reported as failed, yet stored")
          .isEmpty();
      for (int account = 1; account <= ACCOUNTS; account++) {
        String sum = "select coalesce(sum(amount), 0) from ledger where ";
        assertThat(site.balance(account))
            .isEqualTo(
                site.outside().number(sum + "payee = ?", account)
                    - site.outside().number(sum + "payer = ?", account));
      }
      return stored;
    }

    @Override
    public String toString() {
      return "%s: %d acknowledged, %d refused, %d unknown"
          .formatted(
              site.engine(),
              acknowledged.get(),
              told(Outcome.NOT_STORED).size(),
              told(Outcome.UNKNOWN).size());
    }

    private List<Long> told(Outcome outcome) {
      return verdicts.keySet().stream()
          .filter(id -> verdicts.get(id).outcome() == outcome)
          .toList();
    }

    private Verdict onHandle(Face face, long id, Random random) throws SQLException {
      try (Session session = face.open(local)) {
        session.begin();
        move(session, id, random);
        session.commit();
        return Verdict.STORED;
      } catch (DatabaseException | SQLException e) {
        return Verdict.of(Face.isOutcomeUnknown(e) ? Outcome.UNKNOWN : Outcome.NOT_STORED, e);
      }
    }
  }
}
