package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.harness.Build;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchServer;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Moments on MySQL and MariaDB, where the JVM's zone is not the session's. */
class StoredMomentsIT {
  private static final String IN_UTC = "initSql=set time_zone = '+00:00'";
  private static final List<Instant> MOMENTS =
      List.of(Instant.parse("2024-01-15T12:00:00Z"), Instant.parse("2024-07-01T12:00:00Z"));

  private final TimeZone usual = TimeZone.getDefault();

  enum ColumnType {
    DATETIME,
    TIMESTAMP
  }

  @BeforeEach
  void moveTheJvm() {
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
  }

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(usual);
  }

  record Stored(long id, LocalDateTime at) {}

  /** The manual's step, word for word. */
  private static void move(Database db) {
    ZoneId writtenIn = ZoneId.of("America/New_York");
    List<Stored> rows = db.queryList("select id, at from event where at is not null", Stored.class);
    db.batch(
        "update event set at = ? where id = ?",
        rows.stream().map(row -> new Object[] {row.at().atZone(writtenIn), row.id()}).toList());
  }

  private static List<Instant> moments(Database db) {
    return db.queryList("select at from event order by id", Instant.class);
  }

  @On(MYSQL)
  void theStepMendsWhatTheFirstReleaseStored(Lab lab, ColumnType type) throws Exception {
    lab.run("create table event (id int primary key, at %s null)".formatted(type));
    Connection bare = lab.bare();
    bare.createStatement().execute("set time_zone = '+00:00'");
    try (PreparedStatement insert = bare.prepareStatement("insert into event values (?, ?)")) {
      for (Instant moment : MOMENTS) {
        // That release left the conversion to the driver.
        insert.setLong(1, moment.getEpochSecond());
        insert.setObject(2, moment.atOffset(ZoneOffset.UTC));
        insert.execute();
      }
    }
    Database db = lab.open(IN_UTC);
    assertThat(moments(db)).doesNotContainAnyElementsOf(MOMENTS);

    move(db);

    assertThat(moments(db)).isEqualTo(MOMENTS);
    String source =
        Files.readString(
            Build.root()
                .resolve(
                    "tests/integration/src/test/java/"
                        + getClass().getName().replace('.', '/')
                        + ".java"));
    String step =
        Files.readString(Build.root().resolve("docs/databases.md"))
            .replaceFirst("(?s).*(ZoneId writtenIn.*?)```.*", "$1");
    assertThat(source).containsIgnoringWhitespaces(step);
  }

  @On(MARIADB)
  void theStepKeepsMomentsThroughAChangeOfTheSessionsZone(Lab unused) throws Exception {
    try (ScratchMariaDb server = ScratchMariaDb.createIn("America/New_York")) {
      Map<String, String> settings =
          new HashMap<>(Map.of("user", ScratchServer.USER, "password", ScratchServer.PASSWORD));
      try (StandaloneDatabase before = Database.open(server.url(), settings)) {
        before.exec("create table event (id int primary key, at datetime, stamp timestamp null)");
        MOMENTS.forEach(
            at -> before.exec("insert into event values (?, ?, ?)", at.getEpochSecond(), at, at));
      }
      settings.put("initSql", IN_UTC.substring("initSql=".length()));
      try (StandaloneDatabase after = Database.open(server.url(), settings)) {
        assertThat(moments(after)).doesNotContainAnyElementsOf(MOMENTS);

        move(after);

        assertThat(moments(after)).isEqualTo(MOMENTS);
        assertThat(after.queryList("select stamp from event order by id", Instant.class))
            .isEqualTo(MOMENTS);
      }
    }
  }

  @On({MARIADB, MYSQL})
  void aTimestampPassesOnlyWhereTheTwoZonesAgree(Lab lab) throws Exception {
    lab.run("create table event (id int, at timestamp null)");
    Timestamp winter = Timestamp.from(MOMENTS.get(0));
    for (String zone : List.of("+00:00", "-05:00")) {
      Database db = lab.open("initSql=set time_zone = '" + zone + "'");
      for (Object value : List.of(winter, java.util.Date.from(MOMENTS.get(0)))) {
        assertThatThrownBy(() -> db.exec("insert into event values (1, ?)", value))
            .hasMessageContaining("Use Instant or LocalDateTime");
      }
      assertThatThrownBy(() -> db.queryOne("select now() as at", Timestamp.class))
          .hasMessageContainingAll("\"at\"", "Use Instant or LocalDateTime");
    }

    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    Database db = lab.open("initSql=set time_zone = '+09:00'");
    db.exec("insert into event values (1, ?)", winter);
    assertThat(moments(db)).containsExactly(MOMENTS.get(0));
    assertThat(db.queryOne("select at from event", Timestamp.class)).isEqualTo(winter);
  }

  @On({MARIADB, MYSQL})
  void theZoneIsNotAskedForWhereTheNextStatementWouldNotice(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("create procedure add_two() insert into entry values (1), (2)");
    try (Conn conn = lab.open().conn()) {
      conn.exec("select row_count()");
      conn.exec("call add_two()");
      assertThat(conn.queryList("select row_count()", int.class)).containsExactly(2);
      assertThatThrownBy(() -> conn.exec("select row_count(), ?", MOMENTS.get(0)))
          .hasMessageContaining("not known");
      assertThat(conn.queryOne("select unix_timestamp(?)", long.class, MOMENTS.get(0)))
          .isEqualTo(MOMENTS.get(0).getEpochSecond());
    }
  }
}
