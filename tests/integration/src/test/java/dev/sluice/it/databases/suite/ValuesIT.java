package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Arg;
import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Queryable;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchServer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.JDBCType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A value comes back as it went in, or there is an error. It is never another value. */
class ValuesIT {
  private static final long SEED = Long.getLong("seed", 20261230);
  private final TimeZone usual = TimeZone.getDefault();

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(usual);
  }

  /**
   * The settings of pools whose sessions differ, and whose drivers prepare on the server or not.
   */
  private static List<String[]> sessions(Product product, String zone, Instant at) {
    String offset = ZoneId.of(zone).getRules().getOffset(at).getId().replace("Z", "+00:00");
    return switch (product) {
      case POSTGRES, H2 -> List.<String[]>of(new String[] {"initSql=set time zone '" + zone + "'"});
      case MARIADB, MYSQL ->
          List.of(
              new String[] {"initSql=set time_zone = '" + offset + "'"},
              new String[] {"driverProperties=useServerPrepStmts=true"});
      default -> List.<String[]>of(new String[0]);
    };
  }

  @On({POSTGRES, MARIADB, MYSQL, H2})
  void theDatabasesClockReadsAsNowAlsoAfterAReset(Lab lab) {
    TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
    Database db = lab.open("maxOpenConns=1");
    for (int round = 0; round < 2; round++) {
      Instant before = Instant.now();
      assertThat(db.queryRow("select current_timestamp(6)", Instant.class))
          .isBetween(before.minusSeconds(1), Instant.now().plusSeconds(1));
      db.exec(lab.is(POSTGRES) ? "set work_mem = '8MB'" : "set @v = 1");
    }
  }

  @On
  void everyTypeComesBackInEveryPairOfZones(Lab lab) throws Exception {
    Random random = new Random(SEED);
    for (ValueKind kind : ValueKind.values()) {
      lab.run("create table of_%s (id int, v %s)".formatted(kind, kind.column(lab.product())));
    }
    List<String> wrong = new ArrayList<>();
    for (String jvm : ValueKind.ZONES) {
      TimeZone.setDefault(TimeZone.getTimeZone(jvm));
      String session = ValueKind.ZONES.get(random.nextInt(ValueKind.ZONES.size()));
      for (String[] settings : sessions(lab.product(), session, Instant.EPOCH)) {
        try (StandaloneDatabase db = lab.open(settings)) {
          for (ValueKind kind : ValueKind.values()) {
            roundTrip(db, kind, kind.values(lab.product(), random, 8))
                .forEach(
                    fault ->
                        wrong.add("%s %s %s %s".formatted(kind, jvm, List.of(settings), fault)));
          }
        }
      }
    }
    assertThat(wrong).as("with -Dseed=" + SEED).isEmpty();
  }

  /** Over five runs of one statement, so that pgjdbc changes to binary transfer. */
  private static List<String> roundTrip(Database db, ValueKind kind, List<Object> values) {
    List<String> wrong = new ArrayList<>();
    String insert = "insert into of_" + kind + " values (?, ?)";
    for (Object value : values) {
      try {
        db.exec("delete from of_" + kind);
        db.exec(insert, 1, value);
        db.batch(insert, List.of(new Object[] {2, value}, new Object[] {3, null}));
        List<?> read = db.queryList("select v from of_" + kind + " order by id", kind.type);
        Object[] expected = {plain(value), plain(value), null};
        if (!Arrays.deepEquals(read.stream().map(ValuesIT::plain).toArray(), expected)) {
          wrong.add(value + " came back as " + read);
        }
      } catch (DatabaseException e) {
        if (kind != ValueKind.INSTANT_WITHOUT_A_ZONE
            || !e.getMessage().matches(".*(not one moment|same time for another).*")) {
          wrong.add(value + ": " + e.getMessage());
        }
      }
    }
    return wrong;
  }

  @On
  void anExtremeArgumentComesBackOrIsRefused(Lab lab) throws Exception {
    List<LocalDate> days =
        Stream.of(-999_999, -43, 0, 1, 1500, 10_000, 65_560, 999_999)

            // The driver of HSQLDB, for which there is no dialect, moves a date of the Julian
            // calendar.
            .filter(year -> !lab.is(Product.HSQLDB) || year < 1 || year > 1582)
            .map(year -> LocalDate.of(year, 3, 15))
            .toList();
    Map<ValueKind, List<?>> extremes =
        Map.of(
            ValueKind.DATE,
                Stream.concat(days.stream(), Stream.of(LocalDate.MIN, LocalDate.MAX)).toList(),
            ValueKind.DATE_TIME, days.stream().map(LocalDate::atStartOfDay).toList(),
            ValueKind.INSTANT,
                Stream.concat(
                        days.stream().map(day -> day.atStartOfDay().toInstant(ZoneOffset.UTC)),
                        Stream.of(Instant.MIN, Instant.MAX, Instant.MAX.minusSeconds(1)))
                    .toList(),
            ValueKind.DOUBLE,
                List.of(Double.NaN, Double.NEGATIVE_INFINITY, Double.MAX_VALUE, Double.MIN_VALUE),
            ValueKind.BIG_INTEGER, List.of(BigInteger.TEN.pow(31), BigInteger.TEN.pow(200_000)),
            ValueKind.STRING, List.of("a\0b", "half \uD83D of a pair", "x".repeat(101)));
    List<String> wrong = new ArrayList<>();
    for (ValueKind kind : extremes.keySet()) {
      lab.run("create table of_%s (v %s)".formatted(kind, kind.column(lab.product())));
    }
    for (String[] settings : sessions(lab.product(), "UTC", Instant.EPOCH)) {
      Database db = lab.open(settings);
      extremes.forEach(
          (kind, values) -> {
            for (Object value : values) {
              db.exec("delete from of_" + kind);
              try {
                db.exec("insert into of_" + kind + " values (?)", value);
                Object read = db.queryOne("select v from of_" + kind, kind.type);
                if (!value.equals(read)) {
                  wrong.add(
                      "%s %.40s came back as %.40s".formatted(List.of(settings), value, read));
                }
              } catch (DatabaseException refused) {
                // That is as good.
              }
            }
          });
    }
    assertThat(wrong).isEmpty();
  }

  private static Object plain(Object value) {
    return value instanceof OffsetDateTime || value instanceof ZonedDateTime
        ? Instant.from((TemporalAccessor) value)
        : value;
  }

  @On(MARIADB)
  void aMomentIsExactWhereTheServersZoneHasOnlyAnAbbreviation(Lab unused) throws Exception {
    try (ScratchMariaDb server = ScratchMariaDb.createIn("America/New_York");
        StandaloneDatabase db =
            Database.open(
                server.url(),
                Map.of("user", ScratchServer.USER, "password", ScratchServer.PASSWORD))) {
      db.exec("create table t (at timestamp null)");
      for (String text :
          List.of("2024-01-15T12:00:00Z", "2024-03-10T07:00:00Z", "1999-04-04T06:59:59Z")) {
        assertStoredExactly(db, Instant.parse(text));
      }
      Instant repeated = Instant.parse("2024-11-03T06:30:00Z");
      assertThatThrownBy(() -> db.exec("insert into t values (?)", repeated))
          .hasMessageContaining("time_zone");
      assertThatThrownBy(
              () ->
                  db.queryRow(
                      "select from_unixtime(?) at", Instant.class, repeated.getEpochSecond()))
          .hasMessageContaining("\"at\"");
    }
  }

  @On({MARIADB, MYSQL})
  void aMomentFollowsAChangeOfTheSessionsZone(Lab lab) throws Exception {
    lab.run(
        "create table t (at timestamp null)",
        "create function move() returns int begin set time_zone = '-07:00'; return 1; end");
    Database db = lab.open("maxOpenConns=1");
    for (String change : List.of("set time_zone = '+09:00'", "select move()")) {
      try (Conn conn = db.conn()) {
        conn.exec(change);
        assertStoredExactly(conn, Instant.parse("2024-01-15T12:00:00Z"));
      }
      assertStoredExactly(db, Instant.parse("2024-01-15T12:00:00Z"));
    }
  }

  private static void assertStoredExactly(Queryable db, Instant moment) {
    db.exec("delete from t");
    db.exec("insert into t values (?)", moment);
    assertThat(db.queryRow("select unix_timestamp(at) from t", long.class))
        .isEqualTo(moment.getEpochSecond());
    assertThat(db.queryRow("select at from t", Instant.class)).isEqualTo(moment);
  }

  @On
  void aNumberThatItsTypeCannotHoldIsAnErrorThatNamesTheColumn(Lab lab) throws Exception {
    lab.run(
        "create table t (huge double precision, tiny double precision, odd bigint, third numeric(20, 19))");
    Database db = lab.open();
    db.exec(
        "insert into t values (?, ?, ?, ?)",
        1e300,
        1e-300,
        (1L << 53) + 1,
        new BigDecimal("0.3333333333333333333"));
    Map.of("huge", float.class, "tiny", float.class, "odd", double.class, "third", long.class)
        .forEach(
            (column, type) ->
                assertThatThrownBy(() -> db.queryRow("select " + column + " from t", type))
                    .message()
                    .containsIgnoringCase('"' + column + '"'));
    assertThat(db.queryRow("select third from t", double.class)).isEqualTo(1 / 3.0);
  }

  @On({MARIADB, MYSQL})
  void theirOwnTypesAreExactToo(Lab lab) throws Exception {
    lab.run("create table t (span time(6), flag tinyint(1), id binary(16))");
    for (String prepares : List.of("false", "true")) {
      Database db = lab.open("driverProperties=useServerPrepStmts=" + prepares);
      for (String text : List.of("PT25H30M", "PT-30M-0.5S", "PT838H", "PT1S")) {
        db.exec("delete from t");
        db.exec(
            "insert into t values (?, 2, x'123e4567e89b42d3a456426614174000')",
            Duration.parse(text));
        assertThat(db.queryRow("select span from t", Duration.class))
            .isEqualTo(Duration.parse(text));
      }
      assertThat(db.queryRow("select span from t", LocalTime.class)).isEqualTo("00:00:01");
      assertThatThrownBy(
              () -> db.queryRow("select addtime(span, '25:00') late from t", LocalTime.class))
          .hasMessageContaining("\"late\"");
      assertThat(db.queryRow("select flag from t", int.class)).isEqualTo(2);
      assertThatThrownBy(() -> db.queryRow("select flag from t", boolean.class))
          .hasMessageContaining("\"flag\"");
      assertThat(db.queryRow("select id from t", UUID.class))
          .hasToString("123e4567-e89b-42d3-a456-426614174000");
    }
  }

  @On({POSTGRES, H2, MARIADB, MYSQL, SQLITE})
  void aTypedNullIsNull(Lab lab) {
    Database db = lab.open();
    for (JDBCType type :
        List.of(
            JDBCType.TIMESTAMP, JDBCType.TIME, JDBCType.DATE, JDBCType.TIMESTAMP_WITH_TIMEZONE)) {
      assertThat(db.queryRow("select ? is null", boolean.class, Arg.nullOf(type)))
          .as("%s", type)
          .isTrue();
    }
  }
}
