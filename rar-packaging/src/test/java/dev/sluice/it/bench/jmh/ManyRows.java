package dev.sluice.it.bench.jmh;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.resource.ResourceException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** A million rows through Sluice's JDBC wrappers, and from the bare driver. */
@State(Scope.Thread)
@OperationsPerInvocation(ManyRows.ROWS)
public class ManyRows {
  static final int ROWS = 1_000_000;

  @Param({"false", "true"})
  public boolean wrapped;

  private Embedded sluice;
  private Connection connection;
  private int runs;

  @Setup
  public void start() throws ResourceException, SQLException {
    sluice = new Embedded(Accounts.URL);
    Accounts.create(sluice.database(), ROWS);
    connection =
        wrapped ? sluice.database().getConnection() : DriverManager.getConnection(Accounts.URL);
  }

  @TearDown
  public void stop() throws SQLException {
    connection.close();
    sluice.close();
  }

  /** Runs the query and reads its rows. A new argument keeps H2 from reusing its last result. */
  @Benchmark
  public void queryAndRead(Blackhole sink) throws SQLException {
    read(--runs, sink);
  }

  /** H2 reuses its last result, which leaves only the loop: the wrappers' worst case. */
  @Benchmark
  public void readOnly(Blackhole sink) throws SQLException {
    read(0, sink);
  }

  private void read(int above, Blackhole sink) throws SQLException {
    int count = 0;
    try (PreparedStatement statement =
        connection.prepareStatement("select id, owner_name, balance from account where id > ?")) {
      statement.setInt(1, above);
      try (ResultSet rows = statement.executeQuery()) {
        for (; rows.next(); count++) {
          sink.consume(rows.getInt(1));
          sink.consume(rows.getString(2));
          sink.consume(rows.getLong(3));
        }
      }
    }
    assertThat(count).isEqualTo(ROWS);
  }
}
