package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Isolation;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import java.math.BigInteger;
import java.sql.Connection;
import java.time.LocalDateTime;
import java.util.List;

/** Each of the two drivers on each of the two servers, and what stands in for those servers. */
class MySqlVariantsIT {
  enum Driver {
    MYSQLS("mysql", "sslMode=DISABLED"),
    MYSQLS_PREPARING("mysql", "sslMode=DISABLED&useServerPrepStmts=true&cachePrepStmts=true"),
    MARIADBS("mariadb", "sslMode=disable"),
    MARIADBS_PREPARING("mariadb", "useServerPrepStmts=true&cachePrepStmts=true");

    private final String url;

    Driver(String scheme, String options) {
      url = "url=jdbc:" + scheme + "://127.0.0.1:%d/lab?allowPublicKeyRetrieval=true&" + options;
    }

    String urlOf(Lab lab) {
      return url.formatted(lab.relay().port());
    }
  }

  @On({MARIADB, MYSQL})
  void aResetCostsNoLogin(Lab lab, Driver driver) throws Exception {
    lab.createKeyed("n int");
    Database db = lab.open("maxOpenConns=1", driver.urlOf(lab));
    long session = db.queryRow("select connection_id()", long.class);
    String settings = "select concat_ws(' ', @tenant, @@sql_mode, @@time_zone, ?)";
    String fresh = db.queryRow(settings, String.class, "é");
    for (int n = 1; n <= 3; n++) {
      assertThat(db.insert("insert into keyed (n) values (?)", "id", long.class, n)).isEqualTo(n);
      try (Tx tx = db.begin(TxOptions.DEFAULT.withIsolation(Isolation.SERIALIZABLE))) {
        tx.exec("update keyed set n = n + ?", 1);
        tx.commit();
      }
      db.exec("set @tenant = ?, sql_mode = 'ANSI', time_zone = '+03:00'", n);
      assertThat(db.queryRow(settings, String.class, "é")).isEqualTo(fresh);
    }
    assertThat(lab.outside().numbers("select n from keyed")).containsExactly(4L, 4L, 4L);
    assertThat(db.queryRow("select connection_id()", long.class)).isEqualTo(session);
  }

  @On({MARIADB, MYSQL})
  void aTimeKeepsItsMicroseconds(Lab lab, Driver driver) throws Exception {
    lab.createKeyed("at datetime(6)");
    Database db = lab.open(driver.urlOf(lab));
    LocalDateTime time = LocalDateTime.parse("2026-03-08T02:30:00.123456");
    db.exec("insert into keyed (at) values (?)", time);
    assertThat(db.queryOne("select at from keyed", LocalDateTime.class)).isEqualTo(time);
  }

  @On({MARIADB, MYSQL})
  void aKeyIsRightOrRefused(Lab lab, Driver driver) throws Exception {
    lab.createKeyed("n int");
    Database db = lab.open(driver.urlOf(lab));
    String two = "insert into keyed (n) select ? union all select 2";
    assertThatThrownBy(() -> db.batch(two, "id", long.class, List.<Object[]>of(new Object[] {1})))
        .hasMessageContaining("exactly one row");

    BigInteger huge = BigInteger.TWO.pow(63).add(BigInteger.TEN);
    lab.run("alter table keyed auto_increment = " + huge);
    try {
      assertThat(db.insert("insert into keyed (n) values (1)", "id", BigInteger.class))
          .isEqualTo(huge);
    } catch (DatabaseException refusal) {
      assertThat(lab.product() + " " + driver).startsWith("MYSQL MARIADBS");
      assertThat(refusal).hasMessageContaining("may not be this insert's");
    }
  }

  private static Database openAs(Lab lab, Driver driver, String version, String comment) {
    return lab.open(
        "maxOpenConns=1",
        driver.urlOf(lab),
        "driverClass=" + MySqlStandIn.posingAs(version, comment).getName());
  }

  /** ProxySQL stops routing a session at any SET but that of a variable it tracks to a literal. */
  @On(MYSQL)
  void proxySqlGetsNoSetThatWouldPinASession(Lab lab, Driver driver) throws Exception {
    lab.createEntries();
    Database db = openAs(lab, driver, "8.0.11", "(ProxySQL)");
    db.exec("insert into entry select @tenant := 1");
    try (Tx tx = db.begin(TxOptions.DEFAULT.readOnly())) {
      assertThat(tx.queryOne("select count(@tenant) from entry", int.class)).isZero();
    }
    assertThat(db.queryList("select id from entry", int.class)).containsExactly(1);
    assertThat(MySqlStandIn.HEARD)
        .filteredOn(sql -> sql.startsWith("set "))
        .isNotEmpty()
        .allMatch(sql -> sql.matches("set (@@session.transaction_\\w+=[^,@(]+, )*autocommit=[01]"));
  }

  @On(MYSQL)
  void tiDbIsNeverAskedForAReadOnlyTransaction(Lab lab, Driver driver) throws Exception {
    lab.createEntries();
    Database db = openAs(lab, driver, "8.0.11-TiDB-v8.5.1", "TiDB Server");
    db.exec("insert into entry values (1)");
    try (Tx tx = db.begin(TxOptions.DEFAULT.readOnly())) {
      assertThat(tx.queryList("select id from entry", int.class)).containsExactly(1);
      assertThatThrownBy(() -> tx.exec("delete from entry")).hasMessageContaining("read-only");
    }
    try (Connection connection = db.getConnection()) {
      connection.setReadOnly(true);
      connection.setAutoCommit(false);
      assertThat(connection.prepareStatement("select id from entry").execute()).isTrue();
    }
    // TiDB lets a session read the variable, and refuses only to make it true.
    assertThat(MySqlStandIn.HEARD)
        .filteredOn(sql -> !sql.startsWith("select "))
        .isNotEmpty()
        .noneMatch(sql -> sql.matches("(?s).*read.only.*"));
  }

  @On(MYSQL)
  void aServerThatIsTooOldIsToldTheOldestVersion(Lab lab) {
    for (String version : List.of("5.6.51-log", "5.5.5-10.4.34-MariaDB")) {
      assertThatThrownBy(openAs(lab, Driver.MYSQLS, version, "")::ping)
          .hasMessageContainingAll("MySQL 5.7", "MariaDB 10.5")
          .hasMessageNotContaining("check the url");
    }
  }
}
