package dev.sluice.internal.sqltext;

import java.util.BitSet;
import java.util.Set;

/**
 * Shortens SQL to its verbs and the tables or procedures that they act on, as OpenTelemetry's
 * {@code db.query.summary} has them. The result is only ever a label, so it may miss a name.
 */
public final class Summary {
  private static final int LONGEST = 255;
  private static final Set<String> WRITES = SqlWords.words("insert update delete merge");
  private static final Set<String> BEFORE_NAME =
      SqlWords.words("update call exec execute truncate");
  private static final Set<String> FILLERS =
      SqlWords.words("( if not exists only lateral ignore table");
  private static final Set<String> AFTER_TABLES =
      SqlWords.words("where group order window limit returning set for duplicate conflict ;");

  private Summary() {}

  /** Returns, for example, {@code insert archive select orders customers}. */
  public static String of(String sql, Syntax syntax) {
    SqlWords words = new SqlWords(sql, syntax);
    StringBuilder out = new StringBuilder();
    // For each depth of parentheses: whether it has a verb, and whether a comma leads to a table.
    BitSet hasVerb = new BitSet();
    BitSet listsTables = new BitSet();
    int depth = 0;
    boolean wantsName = false;
    String previous = "";
    for (String word = words.next(); !word.isEmpty(); previous = word, word = words.next()) {
      int start = words.start();
      boolean isFirst = (out.isEmpty() && !hasVerb.get(0)) || previous.equals(";");
      boolean isVerb =
          word.equals("select")
              || (isFirst && words.isName() && !word.startsWith("\""))
              || (WRITES.contains(word) && (previous.equals("(") || previous.equals(")")));
      boolean isName = !isVerb && wantsName && words.isName() && !FILLERS.contains(word);
      while (isName && words.peek().equals(".")) {
        words.next();
        words.next();
      }
      if ((isVerb && !word.equals("with")) || isName) {
        // The words of a name may have comments between them, and those are no part of a label.
        String part =
            Redaction.of(sql.substring(start, Math.min(words.end(), start + LONGEST + 1)), syntax);
        if (out.length() + part.length() >= LONGEST) {
          break;
        }
        out.append(out.isEmpty() ? "" : " ").append(part);
      }
      if (isVerb || word.equals("(")) {
        depth += isVerb ? 0 : 1;
        hasVerb.set(depth, isVerb);
        listsTables.clear(depth);
      } else if (word.equals(")")) {
        depth = Math.max(0, depth - 1);
      } else if (AFTER_TABLES.contains(word)) {
        listsTables.clear(depth);
      }
      // The same word stands in extract(year from x), and in x is distinct from y.
      boolean isFrom = word.equals("from") && hasVerb.get(depth) && !previous.equals("distinct");
      listsTables.set(depth, isFrom || listsTables.get(depth));
      wantsName =
          isFrom
              || (isVerb && BEFORE_NAME.contains(word))
              || (word.equals(",") && listsTables.get(depth))
              || (wantsName && FILLERS.contains(word))
              || word.equals("join")
              || word.equals("into")
              || word.equals("table");
    }
    return out.toString();
  }
}
