package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.scratch.ScratchServer.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.it.databases.cluster.Callers;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.harness.CapturedLog;
import java.io.IOException;
import java.net.PasswordAuthentication;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.Stream;

/** A pool whose login changes while it has sessions. */
class RotationIT {
  private static final Path FILE = Space.FILES.resolve("rotating");
  private static final String COUNT = "select count(*) from entry";

  /** Longer than Sluice takes to notice a change. */
  private static final Duration A_WHILE = Duration.ofMillis(2500);

  private static void write(String user, String password) throws IOException {
    Path next = FILE.resolveSibling("rotating.next");
    Files.writeString(next, "user=%s\npassword=%s\n".formatted(user, password));
    Files.move(next, FILE, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Creates the table {@code entry}, and two users who may read it and have 18 sessions each. */
  private static void createUsers(Lab lab) throws SQLException {
    lab.createEntries();
    for (String user : List.of("blue", "green")) {
      lab.server().execute("drop user if exists " + user);
      if (lab.is(POSTGRES)) {
        lab.server()
            .execute("create user %s password '%s' connection limit 18".formatted(user, PASSWORD));
        lab.run("grant usage on schema public to " + user, "grant all on entry to " + user);
      } else {
        lab.server()
            .execute(
                "create user %s identified by '%s' with max_user_connections 18"
                    .formatted(user, PASSWORD),
                "grant all on lab.* to " + user);
      }
    }
  }

  private static List<Long> sessionsOf(Lab lab, String user) throws SQLException {
    try (Connection admin = lab.server().connect()) {
      return new JdbcSession(admin)
          .numbers(
              lab.is(POSTGRES)
                  ? "select pid from pg_stat_activity where usename = ?"
                  : "select id from information_schema.processlist where user = ?",
              user);
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void everySessionOfTheOldUserRetiresButNoneUnderItsHolder(Lab lab) throws Exception {
    createUsers(lab);
    write("blue", PASSWORD);
    Database db =
        lab.open("credentialsFile=" + FILE, "shareDatabaseLimit=true", "deadHostTimeout=4s");
    try (Conn held = db.conn();
        Callers callers = new Callers(1, () -> db.queryRow(COUNT, int.class))) {
      db.commitToken();
      await().until(() -> sessionsOf(lab, "blue").size() >= 4);
      write("green", PASSWORD);
      await().until(() -> sessionsOf(lab, "blue").size() == 1);
      callers.awaitMore(10);
      assertThat(held.queryRow(COUNT, int.class)).isZero();
    }
    await().until(() -> sessionsOf(lab, "blue").isEmpty());
  }

  @On({POSTGRES, MARIADB})
  void aPoolClaimsItsShareUnderTheNewUser(Lab lab) throws Exception {
    createUsers(lab);
    write("blue", PASSWORD);
    String sleep = lab.is(POSTGRES) ? "select pg_sleep(0.02)" : "select sleep(0.02)";
    Database first = lab.open("credentialsFile=" + FILE, "shareDatabaseLimit=true");
    Database second = lab.open("credentialsFile=" + FILE, "shareDatabaseLimit=true");
    try (Callers early = new Callers(24, () -> first.exec(sleep))) {
      await().until(() -> first.stats().share() == 16);
      write("green", PASSWORD);
      try (Callers late = new Callers(24, () -> second.exec(sleep))) {
        await()
            .untilAsserted(
                () ->
                    assertThat(List.of(first.stats().share(), second.stats().share()))
                        .containsExactlyInAnyOrder(7, 8));
        early.awaitMore(10);
        late.awaitMore(10);
      }
    }
  }

  @On(POSTGRES)
  void sessionsStayWhileTheNewLoginIsRefusedAndItIsTriedOnce(Lab lab) throws Exception {
    createUsers(lab);
    CapturedLog log = lab.closing(new CapturedLog());
    write("blue", PASSWORD);
    Database db = lab.open("credentialsFile=" + FILE);
    db.ping();
    write("green", "hunter2");
    await().until(() -> !log.messages(Level.WARNING).isEmpty());
    long roundTrips = lab.relay().roundTrips();
    await().during(A_WHILE).until(() -> lab.relay().roundTrips() == roundTrips);
    assertThat(log.messages(Level.WARNING))
        .singleElement()
        .asString()
        .contains("credentialsFile")
        .doesNotContain("hunter2");
    assertThat(db.queryOne("select user", String.class)).isEqualTo("blue");

    write("green", PASSWORD);
    await().until(() -> db.queryOne("select user", String.class).equals("green"));
  }

  /** Gives the user that a test chooses. */
  public static final class Provider implements BiFunction<String, String, PasswordAuthentication> {
    static volatile Supplier<String> user = () -> "";

    @Override
    public PasswordAuthentication apply(String url, String configured) {
      return new PasswordAuthentication(user.get(), PASSWORD.toCharArray());
    }
  }

  @On(POSTGRES)
  void aClassIsAskedAgainOnceTheOldUserIsDenied(Lab lab) throws Exception {
    createUsers(lab);
    Provider.user = () -> "blue";
    Database db = lab.open("credentialsClass=" + Provider.class.getName());
    db.ping();
    Provider.user = () -> "green";
    lab.run("revoke all on entry from blue");
    await().ignoreExceptions().until(() -> db.queryRow(COUNT, int.class) == 0);
    await().until(() -> sessionsOf(lab, "blue").isEmpty());
  }

  @On(POSTGRES)
  void aClassThatGivesEachLoginAnotherUserRetiresNothing(Lab lab) throws Exception {
    createUsers(lab);
    AtomicInteger asked = new AtomicInteger();
    Provider.user = () -> asked.incrementAndGet() % 2 == 0 ? "blue" : "green";
    Database db = lab.open("credentialsClass=" + Provider.class.getName());
    Stream.generate(db::conn).limit(2).toList().forEach(Conn::close);
    await().during(A_WHILE).until(() -> db.stats().open() == 2);
    assertThat(asked).hasValueLessThanOrEqualTo(4);
  }

  /** A database may lock the account, on which the pool's sessions still work. */
  @On(POSTGRES)
  void aRefusedPasswordOfTheSameUserIsNotTriedAgainAfterADeniedStatement(Lab lab) throws Exception {
    createUsers(lab);
    CapturedLog log = lab.closing(new CapturedLog());
    write("blue", PASSWORD);
    Database db = lab.open("credentialsFile=" + FILE);
    try (Conn held = db.conn()) {
      write("blue", "hunter2");
      await().until(() -> !log.messages(Level.WARNING).isEmpty());
      assertThatThrownBy(() -> held.exec("delete from missing")).hasMessageContaining("missing");
      long roundTrips = lab.relay().roundTrips();
      await().during(A_WHILE).until(() -> lab.relay().roundTrips() == roundTrips);
    }
  }
}
