package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.Rows;

/** A driver's own options change how statements travel, and not what they do. */
class DriverModesIT {
  @On({MARIADB, MYSQL})
  void theServerCanPrepareAStatementBesideOpenRows(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (1), (2), (3)");
    try (Conn conn = lab.open("driverProperties=useServerPrepStmts=true").conn();
        Rows rows = conn.query("select id from entry where id > ?", 0)) {
      while (rows.next()) {
        conn.exec("insert into entry values (?)", -rows.get(1, int.class));
      }
    }
    assertThat(lab.entries()).hasSize(6);
  }

  @On(H2)
  void lazyQueriesCostNoLogin(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open("url=" + lab.url() + ";LAZY_QUERY_EXECUTION=TRUE");
    for (int run = 0; run < 5; run++) {
      db.queryList("select id from entry", int.class);
    }
    assertThat(db.stats().dials()).isOne();
  }
}
