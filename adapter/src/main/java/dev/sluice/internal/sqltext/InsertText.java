package dev.sluice.internal.sqltext;

import java.util.Set;

/** The parts of an insert that its key depends on. */
public final class InsertText {
  private static final Set<String> BEFORE_THE_TABLE =
      SqlWords.words("insert replace into ignore low_priority high_priority delayed");

  private InsertText() {}

  /** Returns its table as the SQL writes it, or the empty string if it is no plain insert. */
  public static String table(String sql, Syntax syntax) {
    SqlWords words = new SqlWords(sql, syntax);
    if (!BEFORE_THE_TABLE.contains(words.next())) {
      return "";
    }
    while (BEFORE_THE_TABLE.contains(words.next())) {}
    int start = words.start();
    int end = words.end();
    while (words.next().equals(".") && !words.next().isEmpty()) {
      end = words.end();
    }
    return sql.substring(start, end);
  }

  /** Returns it with a RETURNING clause for {@code column}, unless it has one. */
  public static String returning(String sql, String column, Syntax syntax) {
    SqlWords words = new SqlWords(sql, syntax);
    for (String word = words.next(); !word.isEmpty(); word = words.next()) {
      if (word.equals("returning")) {
        return sql;
      } else if (word.equals(";")) {
        return returning(sql.substring(0, words.start()), column, syntax)
            + sql.substring(words.start());
      }
    }
    // On a line of its own, since a comment may end the last.
    return sql
        + "\nreturning "
        + (syntax.has(Syntax.Rule.FOLDS_DOWN) ? syntax.quote(column) : backQuoted(column));
  }

  /** SQLite would take an unknown name in double quotes for a string. */
  private static String backQuoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
