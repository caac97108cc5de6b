package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.mysql.cj.conf.PropertyKey;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.scratch.ScratchServer;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.util.options.OptionAliases;

/** What an admin tells the driver is applied or refused. */
class DriverSettingsIT {
  private static Throwable refusal(Lab lab, String... settings) {
    Throwable failure = catchThrowable(() -> lab.open(settings).ping());
    assertThat(failure).as("%s", List.of(settings)).isInstanceOf(DatabaseException.class);
    return failure;
  }

  private static String withOption(Lab lab, String option) {
    return "url="
        + lab.url()
        + (lab.is(H2, HSQLDB) ? ";" : lab.url().contains("?") ? "&" : "?")
        + option;
  }

  /** The server has no TLS, so a login that succeeds has dropped the entry. */
  @On({POSTGRES, MARIADB})
  void noWayToWriteTlsLogsInWithoutIt(Lab lab) {
    List<String> others =
        List.of(
            "tcpKeepAlive=true",
            lab.is(POSTGRES) ? "ApplicationName=a" : "connectionAttributes=a:b",
            lab.is(POSTGRES) ? "options=-c search_path=a" : "sessionVariables=@a='b'",
            lab.is(POSTGRES) ? "sslpassword=a" : "keyStorePassword=a");
    List<String> switches =
        List.of(
            "sslmode=verify-full",
            "SSLMODE = verify-full",
            "sslMode='verify-full'",
            "ssl=yes",
            "ssl=\"true\"",
            "useSSL=TRUE",
            "ssl_mode=verify-full",
            "sslmod=verify-full");
    for (String tls : switches) {
      refusal(lab, "driverProperties=" + tls);
      refusal(lab, "xa=true", "driverProperties=" + tls);
      for (String separator : List.of(";", "\r\n", ",", ", ", "&", " ", ":", "|")) {
        for (String other : others) {
          refusal(lab, "driverProperties=" + other + separator + tls);
          refusal(lab, "driverProperties=" + tls + separator + other);
        }
      }
    }
  }

  @On(POSTGRES)
  void anEntryAppliesInAnyLetterCaseAndQuotes(Lab lab) {
    String sql =
        "select current_setting('search_path') || ' ' || current_setting('application_name')";
    for (String xa : List.of("xa=false", "xa=true")) {
      Database db =
          lab.open(
              "url=" + lab.url().replaceFirst("\\?.*", ""),
              xa,
              "driverProperties=currentschema=shop,public\r\nAPPLICATIONNAME = \"a, b=c\";tcpKeepAlive=yes;");
      assertThat(db.queryOne(sql, String.class)).isEqualTo("shop,public a, b=c");
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aValueThatIsAListStaysWhole(Lab lab) {
    boolean isPostgres = lab.is(POSTGRES);
    Database db =
        lab.open(
            isPostgres
                ? "driverProperties=options=-c lock_timeout=7 -c datestyle=ISO,DMY"
                : "driverProperties=sessionVariables=lock_wait_timeout=7,autocommit=1");
    assertThat(
            db.queryOne(
                isPostgres ? "show lock_timeout" : "select concat(@@lock_wait_timeout, 'ms')",
                String.class))
        .isEqualTo("7ms");
  }

  @On({POSTGRES, MARIADB, MYSQL, SQLITE, DERBY, HSQLDB})
  void aMisspeltNameGetsTheNearestRightOne(Lab lab) {
    String right =
        switch (lab.product()) {
          case SQLITE -> "busy_timeout";
          case DERBY -> "territory";
          case HSQLDB -> "default_schema";
          default -> "socketTimeout";
        };
    String typed = right.replaceFirst("t", "");
    assertThat(refusal(lab, "driverProperties=" + typed + "=7654321"))
        .hasMessageContainingAll("no property " + typed, "nearest is " + right)
        .hasMessageNotContaining("7654321");
  }

  @On(POSTGRES)
  void anUnknownNameIsRefusedUnlessAPlugInMayReadIt(Lab lab) {
    assertThat(refusal(lab, "driverProperties=cloudRegion=north"))
        .hasMessageContaining("cloudRegion");
    assertThat(Throwables.getStackTrace(refusal(lab, "driverProperties=sslpassword=a;hunter2=b")))
        .doesNotContain("hunter2");
    lab.open("driverProperties=cloudRegion=north;sslpasswordcallback=com.example.Vault").ping();
    lab.open(withOption(lab, "cloudRegion=north")).ping();
  }

  @On({POSTGRES, MARIADB, MYSQL, H2, HSQLDB})
  void aNameThatTheDriverReadsButDoesNotListStaysUsable(Lab lab) {
    List<String> names = new ArrayList<>();
    switch (lab.product()) {
      case MYSQL ->
          Stream.of(PropertyKey.values())
              .flatMap(key -> Stream.of(key.getKeyName(), key.getCcAlias()))
              .filter(name -> name != null && !name.startsWith("xdevapi"))
              .forEach(names::add);
      case MARIADB -> {
        names.addAll(OptionAliases.OPTIONS_ALIASES.keySet());
        Stream.of(Configuration.Builder.class.getDeclaredFields())
            .map(Field::getName)
            .filter(name -> !name.startsWith("_"))
            .forEach(names::add);
        names.addAll(List.of("useSSL", "trustServerCertificate", "disableSessionTracking"));
      }
      case POSTGRES -> names.add("datatype.cash");
      case H2 -> names.add("non_keywords");
      default -> names.add("sql.syntax_ora");
    }
    for (String name : names) {
      // The driver may well refuse this value, but Sluice must know the name.
      try (StandaloneDatabase db =
          Database.open(lab.url(), Map.of("user", "nobody", "driverProperties", name + "=0"))) {
        assertThat(String.valueOf(catchThrowable(db::ping))).doesNotContain("has no property");
      }
    }
  }

  @On(POSTGRES)
  void anEntryThatTheUrlWouldOverruleIsRefused(Lab lab) {
    assertThat(refusal(lab, withOption(lab, "sslmode=disable"), "driverProperties=sslmode=require"))
        .hasMessageContaining("one value in url and another");
  }

  @On({MARIADB, MYSQL, H2, SQLITE})
  void anOptionThatDefeatsTransactionsIsRefused(Lab lab) {
    List<String> options =
        switch (lab.product()) {
          case MARIADB ->
              List.of(
                  "autocommit=false",
                  "autoCommit=0",
                  "sessionVariables=autocommit=off",
                  "transactionReplay=true",
                  "pool=true");
          case MYSQL ->
              List.of(
                  "sessionVariables=@@autocommit=0",
                  "autoReconnect=true",
                  "autoReconnectForPools=true",
                  "reconnectAtTxEnd=yes");
          case H2 -> List.of("AUTOCOMMIT=OFF");
          default -> List.of("journal_mode=OFF");
        };
    for (String option : options) {
      for (String setting : List.of(withOption(lab, option), "driverProperties=" + option)) {
        assertThat(refusal(lab, setting)).hasMessageContaining("Remove the driver's property");
      }
    }
    assertThat(refusal(lab, "initSql=SET autocommit = 0")).hasMessageContaining("initSql");
    if (lab.is(MARIADB, MYSQL)) {
      lab.open(withOption(lab, "autocommit=true&autoReconnect=false&poolName=a")).ping();
    }
  }

  @On({POSTGRES, MARIADB})
  void aSlipInALoginsFileIsNamed(Lab lab) throws Exception {
    Path file = Space.FILES.resolve("login-" + lab.product().name().toLowerCase(Locale.ROOT));
    String password = ScratchServer.PASSWORD;
    String user = "user=" + ScratchServer.USER + "\n";
    record Slip(String property, String content, String named) {}
    for (Slip slip :
        List.of(
            new Slip("passwordFile", "\n", "the file is empty"),
            new Slip("passwordFile", '"' + password + "\"\n", "in quotes"),
            new Slip("passwordFile", "password=" + password, "a name before the password"),
            new Slip("passwordFile", "# Rotated\n" + password, "a further line"),
            new Slip("passwordFile", password + "\u00a0", "white space"),
            new Slip("credentialsFile", user + "password='" + password + "'", "in quotes"),
            new Slip("credentialsFile", user + "password=" + password + " # new", "a comment"),
            new Slip("credentialsFile", user + "password=", "the password is empty"))) {
      Files.writeString(file, slip.content);
      assertThatThrownBy(() -> lab.open(slip.property + "=" + file).ping())
          .hasMessageContainingAll(slip.property, slip.named)
          .hasMessageNotContaining("url property");
    }
    Files.writeString(file, "\uFEFF" + password + "\r\n");
    lab.open("passwordFile=" + file).ping();
  }
}
