package dev.sluice.it.databases.suite;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Isolation;
import dev.sluice.Pipeline;
import dev.sluice.Rows;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** The ways in which a borrow runs its statements and comes to its end. */
enum Ending {
  EXEC,
  FIRST_ROW,
  ALL_ROWS,
  ROWS_CLOSED_EARLY,
  SESSION_VALUES,
  PIPELINE,
  TX_COMMITTED,
  TX_ROLLED_BACK,
  TX_SERIALIZABLE,
  TX_READ_ONLY,
  CONN_CLOSED,
  CONN_CLOSED_IN_A_TX,
  JDBC_CLOSED,
  JDBC_COMMITTED,
  JDBC_CLOSED_IN_A_TRANSACTION,
  JDBC_CLOSED_WITH_OPEN_ROWS,
  JDBC_WITH_OTHER_SETTINGS;

  /** Runs the statements, of which a single call takes the first. Any of them may fail. */
  void borrow(Database db, List<String> statements) {
    attempt(() -> run(db, statements));
  }

  private void run(Database db, List<String> statements) throws SQLException {
    String first = statements.get(0);
    switch (this) {
      case EXEC -> db.exec(first);
      case FIRST_ROW -> db.queryOptional(first, row -> 1);
      case ALL_ROWS -> db.queryList(first, row -> 1);
      case ROWS_CLOSED_EARLY -> {
        try (Rows rows = db.query(first)) {
          rows.next();
        }
      }
      case SESSION_VALUES -> db.withSessionValues(Map.of("app.tenant", "7"), () -> db.exec(first));
      case PIPELINE -> {
        Pipeline pipeline = db.pipeline();
        statements.forEach(pipeline::exec);
        pipeline.run();
      }
      case TX_COMMITTED, TX_ROLLED_BACK, TX_SERIALIZABLE, TX_READ_ONLY -> {
        try (Tx tx = db.begin(options())) {
          statements.forEach(sql -> attempt(() -> tx.exec(sql)));
          if (this != TX_ROLLED_BACK) {
            tx.commit();
          }
        }
      }
      case CONN_CLOSED, CONN_CLOSED_IN_A_TX -> {
        try (Conn conn = db.conn()) {
          if (this == CONN_CLOSED_IN_A_TX) {
            conn.begin();
          }
          statements.forEach(sql -> attempt(() -> conn.exec(sql)));
        }
      }
      default -> {
        try (Connection connection = db.getConnection()) {
          runOn(connection, statements);
        }
      }
    }
  }

  private TxOptions options() {
    return switch (this) {
      case TX_SERIALIZABLE -> TxOptions.DEFAULT.withIsolation(Isolation.SERIALIZABLE);
      case TX_READ_ONLY -> TxOptions.DEFAULT.readOnly();
      default -> TxOptions.DEFAULT;
    };
  }

  private void runOn(Connection connection, List<String> statements) throws SQLException {
    if (this == JDBC_WITH_OTHER_SETTINGS) {
      attempt(() -> connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE));
      attempt(() -> connection.setHoldability(ResultSet.HOLD_CURSORS_OVER_COMMIT));
      attempt(() -> connection.setSchema(connection.getSchema()));
    }
    connection.setAutoCommit(this != JDBC_COMMITTED && this != JDBC_CLOSED_IN_A_TRANSACTION);
    for (String sql : statements) {
      Statement statement = connection.createStatement();
      if (this == JDBC_CLOSED_WITH_OPEN_ROWS) {
        statement.setMaxRows(2);
        statement.setFetchSize(1);
      }
      attempt(() -> statement.execute(sql));
    }
    if (this == JDBC_COMMITTED) {
      connection.commit();
    }
  }

  private interface Attempt {
    void run() throws SQLException;
  }

  private static void attempt(Attempt work) {
    try {
      work.run();
    } catch (SQLException | DatabaseException expected) {
      // A statement that fails, or that Sluice refuses, must leave nothing either.
    }
  }
}
