package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;

class JdbcTest extends OnFakeServer {
  private static final String BY_ID = "select * from account where id >= ? order by id";

  private static Object driverOf(Statement statement) throws ReflectiveOperationException {
    // Not by unwrap, which takes a statement out of the cache.
    Field field =
        Class.forName("dev.sluice.internal.borrow.StatementHandle").getDeclaredField("driver");
    field.setAccessible(true);
    return field.get(statement);
  }

  @Test
  void noPathButUnwrapLeadsToTheDriver() throws SQLException {
    try (Connection connection = db.getConnection();
        Statement statement = connection.createStatement()) {
      assertThat(statement.executeQuery("select 1").getStatement()).isSameAs(statement);
      assertThat(statement.getConnection()).isSameAs(connection);
      assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
      assertThat(connection.getMetaData().getSchemas().getStatement()).isNull();
      assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
      assertThat(connection.unwrap(JdbcConnection.class)).isNotSameAs(connection);
    }
  }

  @Test
  void whatIsKeptAfterCloseThrows() throws SQLException {
    Connection connection = db.getConnection();
    PreparedStatement statement = connection.prepareStatement("select 1");
    ResultSet rows = statement.executeQuery();
    ResultSetMetaData columns = rows.getMetaData();
    DatabaseMetaData catalog = connection.getMetaData();
    connection.close();
    List<ThrowableAssert.ThrowingCallable> uses =
        List.of(
            connection::createStatement,
            connection::commit,
            statement::executeQuery,
            rows::next,
            columns::getColumnCount,
            catalog::getSchemas);
    uses.forEach(
        use ->
            assertThatThrownBy(use)
                .isInstanceOf(SQLNonTransientConnectionException.class)
                .hasCauseInstanceOf(HandleClosedException.class));
    assertThat(connection.isValid(1)).isFalse();
  }

  @Test
  void jdbcStateAndOpenWorkDoNotReachTheNextBorrower() throws SQLException {
    try (Connection connection = db.getConnection()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      connection.setAutoCommit(false);
      connection.createStatement().execute("delete from account");
      connection.setSchema("INFORMATION_SCHEMA");
    }
    try (Connection connection = db.getConnection()) {
      Connection driver = connection.unwrap(JdbcConnection.class);
      assertThat(driver.getAutoCommit()).isTrue();
      assertThat(driver.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
      assertThat(db.stats().dials()).isOne();
    }
    assertThat(accounts()).isEqualTo(2);
  }

  @Test
  void sessionStateDoesNotReachTheNextBorrower() {
    Database withInit = server.database("initSql=set @origin = 'init'");
    try (Conn conn = withInit.conn()) {
      conn.exec("Create /* scratch */ LOCAL temporary table scratch(n int)");
      conn.exec("set @origin = 'borrower'");
      conn.exec("begin");
      conn.exec("delete from account");
    }
    assertThatThrownBy(() -> withInit.exec("select * from scratch"))
        .hasMessageContaining("not found");
    assertThat(withInit.queryRow("select @origin", String.class)).isEqualTo("init");
    assertThat(withInit.queryRow("select count(*) from account", int.class)).isEqualTo(2);
    assertThat(withInit.stats().dials()).isOne();
  }

  @Test
  void sessionResetNeverKeepsStateButNotOpenWork() {
    Database kept = server.database("sessionReset= Never ");
    try (Conn conn = kept.conn()) {
      conn.exec("set @x = 1");
      conn.exec("begin");
      conn.exec("delete from account");
    }
    assertThat(kept.queryRow("select @x + count(*) from account", int.class)).isEqualTo(3);
  }

  @Test
  void aReusedStatementCarriesNothingFromBefore() throws Exception {
    Object first;
    int usualFetchSize;
    try (Connection connection = db.getConnection();
        PreparedStatement statement = connection.prepareStatement(BY_ID)) {
      first = driverOf(statement);
      usualFetchSize = statement.getFetchSize();
      statement.setInt(1, 1);
      statement.setFetchSize(1);
      statement.setMaxRows(1);
      statement.setQueryTimeout(9);
      statement.executeQuery();
    }
    try (Connection connection = db.getConnection();
        PreparedStatement statement = connection.prepareStatement(BY_ID)) {
      assertThat(driverOf(statement)).isSameAs(first);
      assertThat(
              List.of(
                  statement.getMaxRows(), statement.getQueryTimeout(), statement.getFetchSize()))
          .containsExactly(0, 0, usualFetchSize);
      assertThat(statement.getResultSet()).isNull();
      assertThatThrownBy(statement::executeQuery).hasMessageContaining("is not set");
    }
  }

  @Test
  void aBatchThatWasNeverRunIsNotRunByTheNextUser() throws SQLException {
    String sql = "insert into account(id) values (?)";
    try (Connection connection = db.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setInt(1, 7);
      statement.addBatch();
    }
    db.batch(sql, List.<Object[]>of(new Object[] {8}));
    assertThat(accounts()).isEqualTo(3);
  }

  @Test
  void twoOpenUsesOfOneSqlDoNotCollide() throws SQLException {
    try (Connection connection = db.getConnection();
        PreparedStatement one = connection.prepareStatement(BY_ID);
        PreparedStatement two = connection.prepareStatement(BY_ID)) {
      one.setInt(1, 1);
      two.setInt(1, 2);
      ResultSet first = one.executeQuery();
      ResultSet second = two.executeQuery();
      assertThat(first.next() && second.next()).isTrue();
      assertThat(List.of(first.getInt("id"), second.getInt("id"))).containsExactly(1, 2);
    }
  }

  @Test
  void theLeastRecentlyUsedStatementIsClosedFirst() throws Exception {
    List<Statement> drivers = new ArrayList<>();
    try (Connection connection = server.database("statementCacheSize=2").getConnection()) {
      for (int n : new int[] {1, 2, 1, 3}) {
        try (PreparedStatement statement = connection.prepareStatement("select " + n)) {
          drivers.add((Statement) driverOf(statement));
        }
      }
      assertThat(
              List.of(
                  drivers.get(0).isClosed(), drivers.get(1).isClosed(), drivers.get(3).isClosed()))
          .containsExactly(false, true, false);
    }
  }

  @Test
  void aCachedStatementSeesColumnsThatDdlElsewhereMoved() throws SQLException {
    assertThat(firstBalance()).isEqualTo(100);
    try (Connection admin = server.outside();
        Statement ddl = admin.createStatement()) {
      ddl.execute("alter table account add column fee int default 5 before balance");
    }
    assertThat(firstBalance()).isEqualTo(100);
  }

  @Test
  void aReusedStatementFindsAColumnAsANewOneDoes() throws SQLException {
    for (int use = 0; use < 2; use++) {
      try (Connection connection = db.getConnection();
          PreparedStatement statement =
              connection.prepareStatement(
                  "select r.*, balance as b from account, system_range(1, 1) r order by id");
          ResultSet rows = statement.executeQuery()) {
        rows.next();
        assertThat(List.of(rows.getInt("b"), rows.getInt("balance"))).containsExactly(100, 100);
      }
    }
  }

  private int firstBalance() throws SQLException {
    try (Connection connection = db.getConnection();
        PreparedStatement statement = connection.prepareStatement(BY_ID)) {
      statement.setInt(1, 1);
      ResultSet rows = statement.executeQuery();
      rows.next();
      return rows.getInt("balance");
    }
  }

  @Test
  void aCachedStatementFollowsTheSchema() throws SQLException {
    db.exec("create schema other; create table other.account as select 7 balance, 1 id");
    assertThat(firstBalance()).isEqualTo(100);
    try (Conn conn = db.conn()) {
      conn.raw(
          jdbc -> {
            jdbc.setSchema("OTHER");
            return 0;
          });
      int other = conn.queryRow(BY_ID, row -> row.get("balance", int.class), 1);
      assertThat(other).isEqualTo(7);
    }
    assertThat(firstBalance()).isEqualTo(100);
  }
}
