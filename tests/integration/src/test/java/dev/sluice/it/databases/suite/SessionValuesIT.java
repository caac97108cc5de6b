package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Block;
import dev.sluice.Database;
import dev.sluice.Tx;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A borrower's values are there from its first statement, and gone for the next. */
class SessionValuesIT {
  private static String tenant(Lab lab, Sql sql) throws SQLException {
    return sql.text(
        lab.product().isPostgres()
            ? "select nullif(current_setting('app.tenant', true), '')"
            : lab.is(H2) ? "select @\"app.tenant\"" : "select @`app.tenant`");
  }

  private static Map<String, String> of(Object tenant) {
    return Map.of("app.tenant", tenant.toString());
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL, H2})
  void theyHoldThroughARollbackAndAreGoneAfter(Lab lab, Face face) throws Exception {
    Database db = lab.open("maxOpenConns=1", "sessionReset=never");
    db.withSessionValues(
        of("o'brien"),
        () -> {
          assertThat(tenant(lab, face.on(db))).isEqualTo("o'brien");
          try (Connection connection = db.getConnection()) {
            connection.setAutoCommit(false);
            tenant(lab, new JdbcSession(connection));
            connection.rollback();
            return assertThat(tenant(lab, new JdbcSession(connection))).isEqualTo("o'brien");
          }
        });
    assertThat(tenant(lab, face.on(db))).isNull();
  }

  @On({POSTGRES, H2})
  void theyCannotChangeInATransaction(Lab lab) {
    Database db = lab.open();
    for (Map<String, String> first : List.of(of(1), Map.<String, String>of())) {
      try (Tx tx = db.withSessionValues(first, db::begin)) {
        assertThatThrownBy(() -> db.withSessionValues(of(2), () -> tx.exec("select 1")))
            .hasMessageContaining("other session values");
      }
    }
  }

  @On({DERBY, SQLITE, HSQLDB})
  void aDatabaseThatHasNoneRefusesThem(Lab lab) {
    Database db = lab.open();
    assertThatThrownBy(() -> db.withSessionValues(of(1), db::conn))
        .hasMessageContaining("no session values");
  }

  /** Why a policy does not bind the pool's user, and the SQL that mends that. */
  enum Exemption {
    SUPERUSER("alter user app superuser", "alter user app nosuperuser"),
    BYPASS("alter user app bypassrls", "alter user app nobypassrls"),
    OWNER(
        "alter table doc no force row level security", "alter table doc force row level security"),
    DISABLED(
        "alter table doc disable row level security", "alter table doc enable row level security");

    final String cause;
    final String cure;

    Exemption(String cause, String cure) {
      this.cause = cause;
      this.cure = cure;
    }
  }

  @On({POSTGRES, PGBOUNCER})
  void aPolicyThatDoesNotBindTheUserIsAnError(Lab lab, Exemption exemption) throws Exception {
    lab.run(
        "create table doc as select i::text as tenant from generate_series(0, 4) i",
        "create function tenant() returns text return current_setting('app.tenant')",
        "alter table doc enable row level security, force row level security",
        "create policy own on doc using (false)");
    Database db = lab.open();
    lab.afterwardsAsAdmin(exemption.cure);
    String sql = "select tenant from doc";
    List<Block<List<?>, SQLException>> ways =
        List.of(
            () -> db.queryList(sql, String.class),
            () -> db.inTransaction(tx -> tx.queryList(sql, String.class)),
            () -> Face.JDBC.on(db).rows(sql));
    for (String value : List.of("current_setting('app.tenant', true)", "tenant()")) {
      lab.run("alter policy own on doc using (tenant = %s)".formatted(value));
      for (Block<List<?>, SQLException> read : ways) {
        lab.runAsAdmin(exemption.cause);
        assertThatThrownBy(() -> db.withSessionValues(of(1), read))
            .hasMessageContainingAll("policy own on doc", "FORCE ROW LEVEL SECURITY");
        lab.runAsAdmin(exemption.cure);
        assertThat(db.withSessionValues(of(1), read)).hasSize(1);
      }
    }
  }

  @On({POSTGRES, PGBOUNCER})
  void underMixedLoadNoTenantSeesAnothersRow(Lab lab) throws Exception {
    lab.run(
        "create table doc as select i::text as tenant from generate_series(0, 4) i",
        "alter table doc enable row level security, force row level security",
        "create policy own on doc using (tenant = current_setting('app.tenant', true))");
    Database db = lab.open("maxOpenConns=3");
    String sql = "select tenant from doc";
    List<Block<List<?>, SQLException>> ways =
        List.of(
            () -> db.queryList(sql, String.class),
            () -> db.query(sql).stream(String.class).toList(),
            () -> db.inTransaction(tx -> tx.queryList(sql, String.class)),
            () -> Face.JDBC.on(db).rows(sql).stream().map(row -> row.get("tenant")).toList());
    Crowd.of(
        6,
        tenant -> {
          for (int round = 0; round < 60; round++) {
            Block<List<?>, SQLException> read = ways.get(round % ways.size());
            assertThat(tenant == 5 ? read.run() : db.withSessionValues(of(tenant), read))
                .isEqualTo(tenant == 5 ? List.of() : List.of("" + tenant));
          }
        });
  }
}
