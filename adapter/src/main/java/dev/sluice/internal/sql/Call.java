package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.connection.StatementCache;
import dev.sluice.internal.connection.TypedFailures;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.jdbc.GuardedConnection;
import dev.sluice.internal.jdbc.GuardedPreparedStatement;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Statements;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call of the API, with its statement prepared. The scope that it runs on closes that.
 *
 * @param deadline began before the borrow
 * @param sql as the caller wrote it
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Call(
    GuardedConnection connection,
    GuardedPreparedStatement statement,
    Deadline deadline,
    String sql,
    @Nullable Object[] args) {

  static Call of(
      GuardedConnection connection,
      Deadline deadline,
      String sql,
      @Nullable Object @Nullable [] args)
      throws SQLException {
    return of(connection, deadline, sql, args, null, Connection::prepareStatement);
  }

  /** Prepares one whose caller reads one result, and so would never see a second. */
  static Call ofQuery(
      GuardedConnection connection,
      Deadline deadline,
      String sql,
      @Nullable Object @Nullable [] args)
      throws SQLException {
    if (Statements.hasSeveralResults(
        Objects.requireNonNull(sql, "sql"), connection.dialect().syntax())) {
      throw connection
          .lease()
          .name()
          .failure(
              "more than one of these statements may give rows, and this call returns one result. Nothing was sent. Use pipeline(), or send one at a time.",
              "0A000");
    }
    return of(connection, deadline, sql, args);
  }

  /** Prepares it another way, which {@code variant} tells apart in the cache. */
  static Call of(
      GuardedConnection connection,
      Deadline deadline,
      String sql,
      @Nullable Object @Nullable [] args,
      @Nullable Object variant,
      StatementCache.Preparer preparer)
      throws SQLException {
    Arguments arguments =
        Arguments.of(
            sql,
            args,
            connection.dialect().syntax(),
            connection.bounds().converters(),
            connection.lease().name());
    @Nullable Object[] values =
        arguments.normalized(
            connection.dialect().values(),
            connection.bounds().converters(),
            connection.lease().name());
    GuardedPreparedStatement statement =
        connection.prepare(deadline, arguments.sql(), variant, preparer);
    if (statement.text().has(Trait.SEVERAL)
        && connection.dialect().results().dropsLaterStatements()) {
      throw connection
          .lease()
          .name()
          .failure(
              "this driver would run only the first of these statements. Send one at a time.",
              "0A000");
    }
    return new Call(connection, statement, deadline, sql, values);
  }

  /** Prepares one of its several statements. */
  Call part(String text, @Nullable Object[] values) throws SQLException {
    GuardedPreparedStatement own =
        connection.prepare(deadline, text, null, Connection::prepareStatement);
    return new Call(connection, own, deadline, sql, values);
  }

  /** Returns the same statement for another run, with values that are already converted. */
  Call with(@Nullable Object[] values) {
    return new Call(connection, statement, deadline, sql, values);
  }

  PoolName pool() {
    return connection.lease().name();
  }

  /** Returns what its caller gets for {@code e}. {@code where} names the row, or is empty. */
  DatabaseException failure(SQLException e, String where) {
    return TypedFailures.of(e, sql, where, connection.dialect(), pool());
  }

  ResultRules results() {
    return connection.dialect().results();
  }

  SqlTraits traits() throws SQLException {
    return statement.traits(deadline);
  }

  /** Binds the arguments and runs it. */
  <T extends @Nullable Object> T run(GuardedPreparedStatement.Execution<T> execution)
      throws SQLException {
    return statement.run(
        deadline,
        driver -> {
          connection.dialect().values().bind(driver, sql, args);
          return execution.run(driver);
        });
  }

  /** Returns the first result that has rows, having looked for a failure in each of the others. */
  ResultSet query(PreparedStatement driver) throws SQLException {
    SqlTraits sql = statement.text();
    if ((sql.kind().isRead() && !sql.has(Trait.SEVERAL))
        || !(results().mayHaveMoreResults(sql) || results().runsWriteAsQuery())) {
      return driver.executeQuery();
    }
    boolean isRows = driver.execute();
    while (!isRows && driver.getUpdateCount() != -1) {
      isRows = driver.getMoreResults();
    }
    if (!isRows) {
      boolean isStored = connection.locked(deadline, session -> session.transaction().commits(sql));
      throw pool()
          .failure(
              "the statement ran, but gave no rows. Run it with exec."
                  + (isStored ? " Any write of it is stored: do not repeat it." : ""),
              "07005");
    }
    return driver.getResultSet();
  }
}
