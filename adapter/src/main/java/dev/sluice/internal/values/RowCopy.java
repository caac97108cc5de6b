package dev.sluice.internal.values;

import dev.sluice.internal.base.MemoryLimits;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Rows that were read ahead into memory. The first is the current one. */
public final class RowCopy {
  /** What each of a column's readers in the {@link TypeTable} gave, or its {@link Misfit}. */
  record Cell(@Nullable Object value, @Nullable Object text, @Nullable Object own) {}

  private final Deque<Cell[]> rows = new ArrayDeque<>();
  private long bytes;

  /** Whether there are no others. */
  public boolean isWhole;

  void add(Cell[] row) {
    rows.add(row);
    bytes += sizeOf(row);
  }

  private static long sizeOf(Cell[] row) {
    long size = 24;
    for (Cell cell : row) {
      size += 28 + MemoryLimits.sizeOf(cell.value);
      size += cell.text == cell.value ? 0 : MemoryLimits.sizeOf(cell.text);
      size += cell.own == cell.value ? 0 : MemoryLimits.sizeOf(cell.own);
    }
    return size;
  }

  public boolean isFull() {
    return bytes > MemoryLimits.RESULT;
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  public void dropFirst() {
    bytes -= sizeOf(rows.removeFirst());
  }

  Cell cell(int column) {
    return rows.getFirst()[column - 1];
  }
}
