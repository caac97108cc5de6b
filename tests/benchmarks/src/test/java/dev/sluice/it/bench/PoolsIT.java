package dev.sluice.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.bench.Race.Lane;
import dev.sluice.it.bench.inside.Heap;
import dev.sluice.it.bench.inside.TimedLoop;
import dev.sluice.it.bench.inside.Work;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Sluice beside Payara's JDBC pool, HikariCP and the server's floor. It fails on an error, a wrong
 * result, a broken limit or a leak, and only reports on speed.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PoolsIT {
  private static final int RUSH_ROUNDS = 3;
  private static final double STALL_MILLIS = 50;

  /** A tenth of a byte for each borrow, or one for each SQL string. */
  private static final long FLAT_BYTES = 1_000_000;

  private static Arena arena;

  @BeforeAll
  static void start() throws Exception {
    arena = new Arena(standard -> {});
    for (String pool : List.of("sluice", "payara", "hikari", "agroal", "alone", "bottom")) {
      arena.call(TimedLoop.class, "fill", pool, Arena.SIZE);
    }
  }

  @AfterAll
  static void stop() {
    if (arena != null) {
      arena.close();
    }
  }

  @Order(1)
  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void borrow(int threads) throws Exception {
    Lane sluice = new Lane("Sluice", "sluice", Work.BORROW);
    Lane payara = new Lane("Payara", "payara", Work.BORROW);
    Lane hikari = new Lane("HikariCP", "hikari", Work.BORROW);
    Lane floor = new Lane("Floor", "bottom", Work.BORROW);
    Lane agroal = new Lane("Agroal", "agroal", Work.BORROW);
    Lane alone = new Lane("Sluice without a server", "alone", Work.BORROW);
    Map<Lane, Samples> time =
        Race.run(
            arena,
            "getConnection() and close()",
            threads,
            sluice,
            payara,
            hikari,
            agroal,
            alone,
            floor);
    Report.atLeast("Speed over Payara's", time.get(payara).over(time.get(sluice)), 3.2);
    Report.atMost(
        "Time without a server over HikariCP's", time.get(alone).over(time.get(hikari)), 1.05);
    Report.atMost("Time over the floor's", time.get(sluice).over(time.get(floor)), 1.25);
  }

  @Order(2)
  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void borrowAgain(int threads) throws Exception {
    Lane sluice = new Lane("Sluice", "sluice", Work.BORROW_AGAIN);
    Lane payara = new Lane("Payara", "payara", Work.BORROW_AGAIN);
    Lane hikari = new Lane("HikariCP, not enlisted", "hikari", Work.BORROW_AGAIN);
    Lane floor = new Lane("Floor", "bottom", Work.BORROW_AGAIN);
    Map<Lane, Samples> time =
        Race.run(
            arena, "Borrowing again in a JTA transaction", threads, sluice, payara, hikari, floor);
    Report.atLeast("Speed over HikariCP's", time.get(hikari).over(time.get(sluice)), 1);
  }

  @Order(3)
  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void transactionOnH2(int threads) throws Exception {
    Report.atLeast("Speed over Payara's", transaction("H2", "", threads), 2.4);
  }

  @Order(4)
  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void transactionOnPostgres(int threads) throws Exception {
    Report.value("Speed over Payara's", transaction("PostgreSQL", "-pg", threads));
  }

  @Order(4)
  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void writesOnPostgres(int threads) throws Exception {
    Race.run(
        arena,
        "A JTA transaction of 5 writes on PostgreSQL",
        threads,
        new Lane("Sluice", "sluice-pg", Work.JTA_WRITES),
        new Lane("Payara", "payara-pg", Work.JTA_WRITES));
  }

  private static double transaction(String database, String suffix, int threads) throws Exception {
    Lane sluice = new Lane("Sluice", "sluice" + suffix, Work.JTA_READS);
    Lane payara = new Lane("Payara", "payara" + suffix, Work.JTA_READS);
    Lane hikari = new Lane("HikariCP, in a JDBC transaction", "hikari" + suffix, Work.JDBC_READS);
    Lane floor = new Lane("Floor, with one borrow and no SQL", "bottom", Work.JTA_EMPTY);
    Lane agroal = new Lane("Agroal, in a JDBC transaction", "agroal" + suffix, Work.JDBC_READS);
    Lane alone = new Lane("Sluice without a server, likewise", "alone" + suffix, Work.JDBC_READS);
    Map<Lane, Samples> time =
        Race.run(
            arena,
            "A JTA transaction of 5 reads on " + database,
            threads,
            sluice,
            payara,
            hikari,
            agroal,
            alone,
            floor);
    Report.value("Time over HikariCP's", time.get(sluice).over(time.get(hikari)));
    Report.value("Time without a server over HikariCP's", time.get(alone).over(time.get(hikari)));
    return time.get(payara).over(time.get(sluice));
  }

  @Order(5)
  @Test
  void waits() throws Exception {
    Map<String, List<Rush>> rushes = new LinkedHashMap<>();
    Map<String, String> limits = new LinkedHashMap<>();
    limits.put("Sluice, maxOpenConns", "sluice-line");
    limits.put("Sluice, server's limit", "sluice-scarce");
    for (int round = -1; round < RUSH_ROUNDS; round++) {
      if (round == 0) {
        // The first round warms up.
        rushes.clear();
      }
      add(rushes, "Payara", Rush.patient(arena, "payara-scarce"));
      add(rushes, "HikariCP", Rush.patient(arena, "hikari-scarce"));
      for (Map.Entry<String, String> limit : limits.entrySet()) {
        add(rushes, limit.getKey(), Rush.patient(arena, limit.getValue()));
        Rush hurried = Rush.hurried(arena, limit.getValue());
        add(rushes, limit.getKey() + ", 5 ms deadlines", hurried);
        add(rushes, limit.getKey() + ", just after them", hurried.next());
      }
    }
    List<Rush> payara = rushes.get("Payara");
    rushes.forEach(
        (label, rounds) -> {
          Report.heading("32 threads on 4 connections held 1 ms: " + label);
          Report.figure("Borrows", across(rounds, Rush::borrowsPerSecond), "/s");
          Report.figure("Median wait", across(rounds, rush -> rush.waitMillis(0.5)), "ms");
          Report.figure("99th-percentile wait", tailWait(rounds), "ms");
          Report.figure("Longest wait", across(rounds, rush -> rush.waitMillis(1)), "ms");
          double stall = across(rounds, Rush::longestStallMillis).quantile(1);
          if (label.startsWith("Sluice")) {
            Report.atMost("Longest stall beside an idle connection, ms", stall, STALL_MILLIS);
            Report.atLeast(
                "Throughput over Payara's",
                across(rounds, Rush::borrowsPerSecond).over(across(payara, Rush::borrowsPerSecond)),
                0.95);
          } else {
            Report.value("Longest stall beside an idle connection, ms", stall);
          }
          if (limits.containsKey(label)) {
            Report.atLeast(
                "Payara's 99th-percentile wait over this",
                tailWait(payara).over(tailWait(rounds)),
                8);
          }
        });
  }

  private static void add(Map<String, List<Rush>> rushes, String label, Rush rush) {
    rushes.computeIfAbsent(label, first -> new ArrayList<>()).add(rush);
  }

  private static Samples across(List<Rush> rounds, ToDoubleFunction<Rush> figure) {
    return new Samples(rounds.stream().mapToDouble(figure));
  }

  private static Samples tailWait(List<Rush> rounds) {
    return across(rounds, rush -> rush.waitMillis(0.99));
  }

  @Order(6)
  @Test
  void largePool() throws Exception {
    arena.call(TimedLoop.class, "fill", "sluice-large", Arena.LARGE);
    arena.call(TimedLoop.class, "fill", "bottom-large", Arena.LARGE);
    List<Lane> sluice = sizes("Sluice", "sluice");
    List<Lane> floor = sizes("Floor", "bottom");
    List<Lane> lanes = new ArrayList<>(sluice);
    lanes.addAll(floor);
    Map<Lane, Samples> time =
        Race.run(arena, "A borrow, by pool size", 1, lanes.toArray(Lane[]::new));
    Samples small = time.get(sluice.get(0));
    Report.atMost("Time at 1,000 over that at 10", time.get(sluice.get(1)).over(small), 1.5);
    Report.atMost("The same with 990 in use", time.get(sluice.get(2)).over(small), 1.5);
  }

  private static List<Lane> sizes(String label, String pool) {
    return List.of(
        new Lane(label + ", 10 idle", pool, Work.BORROW),
        new Lane(label + ", 1,000 idle", pool + "-large", Work.BORROW),
        new Lane(
            label + ", 10 idle and 990 in use",
            pool + "-large",
            Work.BORROW,
            Arena.LARGE - Arena.SIZE));
  }

  @Order(7)
  @Test
  void memory() throws Exception {
    long borrows =
        Long.parseLong(arena.call(Heap.class, "growthOverBorrows", "sluice", 10_000_000));
    long strings =
        Long.parseLong(arena.call(Heap.class, "growthOverStatements", "sluice", 1_000_000));
    Report.heading("Growth of the server's live heap");
    Report.atMost("Over ten million borrows, kB", borrows / 1e3, FLAT_BYTES / 1e3);
    Report.atMost("Over a million different SQL strings, kB", strings / 1e3, FLAT_BYTES / 1e3);
    assertThat(Math.max(borrows, strings)).as("bytes of growth").isLessThanOrEqualTo(FLAT_BYTES);
  }
}
