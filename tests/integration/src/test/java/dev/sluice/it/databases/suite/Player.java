package dev.sluice.it.databases.suite;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Makes JDBC calls on one connection, and keeps the objects that they give in numbered places. */
final class Player {
  static final int PLACES = 3;
  static final String A_STATEMENT = "a statement";

  final Connection connection;
  final Repertoire sql;
  final Statement[] statements = new Statement[PLACES];
  final ResultSet[] results = new ResultSet[PLACES];
  final Savepoint[] savepoints = new Savepoint[PLACES];

  /** The last key before this play. Keys are told as their distance from it. */
  private final long keyBefore;

  Player(Connection connection, Repertoire sql, long keyBefore) {
    this.connection = connection;
    this.sql = sql;
    this.keyBefore = keyBefore;
  }

  /** Makes the call, unless its place has nothing to make it on. */
  Outcome play(Step step) {
    Object target =
        switch (step.move().target) {
          case CONNECTION -> connection;
          case SAVEPOINT -> savepoints[step.place()];
          case RESULT -> results[step.place()];
          default -> statements[step.place()];
        };
    if (!step.move().target.type.isInstance(target)) {
      return new Outcome(Outcome.NOT_MADE, null, false, openObjects());
    }
    boolean wasClosed = isClosed(target instanceof Savepoint ? connection : target);
    try {
      return new Outcome(
          String.valueOf(step.move().make(this, step)), null, wasClosed, openObjects());
    } catch (SQLException e) {
      String counts =
          e instanceof BatchUpdateException batch ? Arrays.toString(batch.getUpdateCounts()) : "";
      return new Outcome("fails " + e.getSQLState() + counts, e, wasClosed, openObjects());
    } catch (RuntimeException | AssertionError e) {
      return new Outcome("throws " + e.getClass().getSimpleName(), e, wasClosed, openObjects());
    }
  }

  /** Returns their names: c for the connection, then s0 or r2 for a statement or a result. */
  private Set<String> openObjects() {
    Set<String> open = new TreeSet<>();
    for (int place = 0; place < PLACES; place++) {
      if (statements[place] != null && !isClosed(statements[place])) {
        open.add("s" + place);
      }
      if (results[place] != null && !isClosed(results[place])) {
        open.add("r" + place);
      }
    }
    if (!isClosed(connection)) {
      open.add("c");
    }
    return open;
  }

  private static boolean isClosed(Object jdbc) {
    try {
      return jdbc instanceof Connection connection
          ? connection.isClosed()
          : jdbc instanceof Statement statement
              ? statement.isClosed()
              : ((ResultSet) jdbc).isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  /** Rolls back what is open, without which Derby would not close. */
  void leave() throws SQLException {
    if (!connection.isClosed() && !connection.getAutoCommit()) {
      connection.rollback();
    }
  }

  String keep(Step step, Statement statement) {
    statements[step.place()] = statement;
    return A_STATEMENT;
  }

  String keep(Step step, ResultSet rows) {
    results[step.place()] = rows;
    return rows == null ? "null" : "rows";
  }

  String keep(Step step, Savepoint savepoint) {
    savepoints[step.place()] = savepoint;
    return "a savepoint";
  }

  List<Long> keys(ResultSet rows) throws SQLException {
    List<Long> keys = new ArrayList<>();
    try {
      while (rows != null && rows.next()) {
        boolean isKeyed = rows.getLong(1) >= Repertoire.FIRST_KEY;
        keys.add(rows.getLong(1) - (isKeyed ? keyBefore : 0));
      }
    } catch (SQLException e) {
      // HSQLDB has one empty result for all of its connections, which any of them can close.
      if (!"24501".equals(e.getSQLState())) {
        throw e;
      }
    }
    // An update gives them in the order in which its rows happen to be stored.
    keys.sort(null);
    return keys;
  }
}
