package dev.sluice.internal.sqltext;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a text of plain queries and writes at its semicolons. */
public final class Statements {
  /** One statement, and how many times it has a {@code ?} with no number after it. */
  public record Part(String sql, int marks) {}

  private static final Set<String> MAY_GIVE_ROWS =
      SqlWords.words(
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

  /** Returns one statement without the semicolon that may end it. */
  public static String withoutSemicolon(String statement, Syntax syntax) {
    return statement.indexOf(';') < 0 ? statement : split(statement, syntax).get(0).sql;
  }

  /** Returns the names of the user variables that MySQL text mentions. */
  public static Set<String> userVariables(String sql) {
    Set<String> names = new LinkedHashSet<>();
    Matcher variable = Pattern.compile("(?<![@\\w])@(?:([\\w.$]+)|([`'\"])(.+?)\\2)").matcher(sql);
    while (variable.find()) {
      names.add(variable.group(1) != null ? variable.group(1) : variable.group(3));
    }
    return names;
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
