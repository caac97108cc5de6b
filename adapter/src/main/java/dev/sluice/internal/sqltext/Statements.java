package dev.sluice.internal.sqltext;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Splits a text of plain queries and writes at its semicolons. */
public final class Statements {
  /** One statement, and how many times it has a {@code ?} with no number after it. */
  public record Part(String sql, int marks) {}

  private static final Set<String> MAY_GIVE_ROWS =
      NameFinder.words(
          "select with values table show explain describe desc call exec execute fetch pragma");

  private Statements() {}

  /** Returns whether more than one of its statements may give rows. */
  public static boolean hasSeveralResults(String sql, Syntax syntax) {
    int semicolon = sql.indexOf(';');
    return semicolon >= 0
        && semicolon < sql.length() - 1
        && split(sql, syntax).stream().filter(part -> mayGiveRows(part.sql, syntax)).count() > 1;
  }

  private static boolean mayGiveRows(String statement, Syntax syntax) {
    SqlTraits traits = SqlScan.of(statement, syntax);
    return traits.kind() == SqlTraits.Kind.WRITE
        ? traits.has(Trait.RETURNING)
        : MAY_GIVE_ROWS.contains(Redaction.verbOf(statement, syntax));
  }

  public static List<Part> split(String sql, Syntax syntax) {
    List<Part> parts = new ArrayList<>();
    SqlWords words = new SqlWords(sql, syntax);
    for (String word = words.next(); !word.isEmpty(); word = words.next()) {
      int start = words.start();
      int end = start;
      int marks = 0;
      for (; !word.isEmpty() && !word.equals(";"); word = words.next()) {
        end = words.end();
        marks += word.equals("?") && !words.peek().matches("\\d+") ? 1 : 0;
      }
      if (end > start) {
        parts.add(new Part(sql.substring(start, end), marks));
      }
    }
    return parts;
  }
}
