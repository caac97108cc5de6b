package dev.sluice.internal.sql;

import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.connection.StatementHints;
import dev.sluice.internal.dialect.ResultRules;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Sizes a stream's fetches by bytes: few rows at first, and then as many as their width allows. */
final class FetchPace {
  private static final int FIRST = 32;
  private static final int GROWTH = 8;
  private static final int SAMPLES = 4;

  /** Narrow rows may be followed by wide ones, which a small heap has less room for. */
  private static final int MOST =
      (int) Math.max(100, Math.min(1000, Runtime.getRuntime().maxMemory() >> 20));

  private final ResultRules results;
  private final StatementHints hints;
  private int size;
  private int read;
  private long widest = 1;

  /** Gives a statement that is about to run its first fetch size. */
  FetchPace(Call call) throws SQLException {
    results = call.results();
    hints = call.hints();
    size = hints.widestRow == 0 ? FIRST : fit(hints.widestRow);
    call.streamBy(results.fetchSize(size, true));
  }

  private static int fit(long rowBytes) {
    return (int) Math.max(1, Math.min(MOST, MemoryLimits.TRANSFER / rowBytes));
  }

  /** Notes a new row, and how much of the one before was read. */
  void onRow(ResultSet driver, long bytesRead) throws SQLException {
    long bytes = bytesRead;
    if (read++ < SAMPLES) {
      bytes = Math.max(bytes, results.rowBytes(driver));
    }
    if (bytes > widest) {
      widest = bytes;
      hints.widestRow = bytes;
    }
    if (read == size) {
      read = 0;
      int next = Math.min(size * GROWTH, fit(widest));
      if (next != size && results.fetchSize(next, false) != 0) {
        driver.setFetchSize(next);
      }
      size = next;
    }
  }
}
