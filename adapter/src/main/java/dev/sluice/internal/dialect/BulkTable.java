package dev.sluice.internal.dialect;

import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table that is about to get many rows. This class has no quicker way than inserts. */
public class BulkTable {
  private final List<String> columns;

  public BulkTable(List<String> columns) {
    this.columns = columns;
  }

  /** Returns the names of its columns, as the catalog has them. */
  public final List<String> columns() {
    return columns;
  }

  /** Returns whether {@link #copy} into the columns at these places does all that inserts would. */
  public boolean allowsCopy(int[] places) {
    return false;
  }

  /** Returns whether it would also store the same values, and is worth it for so many rows. */
  public boolean canCopy(int[] places, List<@Nullable Object[]> rows) {
    return false;
  }

  /** Stores rows of normalized arguments in {@code target}, and returns how many it has stored. */
  public long copy(String target, List<@Nullable Object[]> rows) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  /** Returns the index of the row at which a copy has failed, or -1 if that is not known. */
  public int failedRow(SQLException failure) {
    return -1;
  }
}
