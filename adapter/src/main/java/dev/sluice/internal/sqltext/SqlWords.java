package dev.sluice.internal.sqltext;

import dev.sluice.internal.sqltext.Syntax.Rule;
import java.util.Locale;
import java.util.Set;

/** Splits SQL into lower-case words and marks, passing over comments and literals. */
final class SqlWords {
  /** Stands for a string literal. */
  private static final String LITERAL = "'";

  /** How far to look ahead, so that nested calls do not take quadratic time. */
  private static final int MOST_ARGUMENT_WORDS = 100;

  private final String sql;
  private final Syntax syntax;
  private final boolean mySqlComments;
  private int previousEnd;
  private int start;
  private int at;
  private String word = "";
  private boolean isCutOff;

  SqlWords(String sql, Syntax syntax) {
    this.sql = sql;
    this.syntax = syntax;
    mySqlComments = syntax.has(Rule.MYSQL_COMMENTS);
  }

  /** Returns the set of the words in a text that has one space between them. */
  static Set<String> words(String spaced) {
    return Set.of(spaced.split(" "));
  }

  /** Returns the next word or mark, or the empty string at the end. */
  String next() {
    previousEnd = at;
    while (at < sql.length()) {
      char c = sql.charAt(at);
      if (Character.isWhitespace(c)) {
        at++;
      } else if (isLineComment(c)) {
        while (at < sql.length()
            && sql.charAt(at) != '\n'
            && (mySqlComments || sql.charAt(at) != '\r')) {
          at++;
        }
      } else if (c == '/' && sql.startsWith("/*", at)) {
        skipBlockComment();
      } else if (c == '*' && mySqlComments && sql.startsWith("*/", at)) {
        at += 2;
      } else {
        start = at;
        word = token(c);
        return word;
      }
    }
    word = "";
    return word;
  }

  /** Returns whether the text has ended inside a literal, a quoted name or a comment. */
  boolean isCutOff() {
    return isCutOff;
  }

  /** Returns what {@link #next} is going to. */
  String peek() {
    return ahead().next();
  }

  /** Returns a reader that goes on from here by itself. */
  SqlWords ahead() {
    SqlWords ahead = new SqlWords(sql, syntax);
    ahead.at = at;
    return ahead;
  }

  /** Returns where the last word begins in the SQL. */
  int start() {
    return start;
  }

  int end() {
    return at;
  }

  /** Returns whether nothing stands between the last word and the one before. */
  boolean touchesPrevious() {
    return start == previousEnd;
  }

  /** Returns whether the last word could be a name. */
  boolean isName() {
    return word.startsWith("\"")
        ? word.length() > 1
        : !word.isEmpty()
            && isWordPart(word.charAt(0))
            && !word.chars().allMatch(Character::isDigit);
  }

  /** Returns that name as the catalog has it, but for letter case where that does not matter. */
  String name() {
    if (word.startsWith("\"")) {
      String quote = sql.substring(at - 1, at);
      return word.substring(1).replace(quote + quote, quote);
    }
    char[] letters = sql.substring(start, at).toCharArray();
    for (int i = 0; i < letters.length && syntax.has(Rule.FOLDS_DOWN); i++) {
      letters[i] = letters[i] < 0x80 ? Character.toLowerCase(letters[i]) : letters[i];
    }
    return new String(letters);
  }

  /**
   * Returns whether the call that has just opened ends with that one word as an argument. For a
   * call with none, that is the opening parenthesis.
   */
  boolean lastArgumentIs(String wanted) {
    SqlWords ahead = ahead();
    String beforeLast = ",";
    String last = "(";
    for (int depth = 1, count = 0; count < MOST_ARGUMENT_WORDS; count++) {
      String next = ahead.next();
      depth += next.equals("(") ? 1 : next.equals(")") ? -1 : 0;
      if (depth == 0) {
        return last.equals(wanted) && beforeLast.equals(",");
      }
      beforeLast = last;
      last = next;
    }
    return false;
  }

  /** Returns whether the last word is followed by an empty pair of parentheses, and no more. */
  boolean hasNoArguments() {
    SqlWords ahead = ahead();
    return ahead.next().equals("(") && ahead.next().equals(")") && ahead.next().isEmpty();
  }

  private boolean isLineComment(char c) {
    return switch (c) {
      case '-' ->
          sql.startsWith("--", at)
              && (!mySqlComments || at + 2 == sql.length() || sql.charAt(at + 2) <= ' ');
      case '#' -> mySqlComments;
      case '/' -> syntax.has(Rule.SLASH_COMMENTS) && sql.startsWith("//", at);
      default -> false;
    };
  }

  private void skipBlockComment() {
    if (mySqlComments && (sql.startsWith("/*!", at) || sql.startsWith("/*M!", at))) {
      // The database runs what such a comment holds.
      at = sql.indexOf('!', at) + 1;
      while (at < sql.length() && Character.isDigit(sql.charAt(at))) {
        at++;
      }
      return;
    }
    boolean nests = syntax.has(Rule.NESTED_COMMENTS);
    at += 2;
    int depth = 1;
    for (; depth > 0 && at < sql.length(); at++) {
      if (sql.startsWith("*/", at)) {
        depth--;
        at++;
      } else if (nests && sql.startsWith("/*", at)) {
        depth++;
        at++;
      }
    }
    isCutOff |= depth > 0;
  }

  private String token(char c) {
    if (c == '\'') {
      skipQuoted(c, syntax.has(Rule.BACKSLASH_ESCAPES));
      return LITERAL;
    }
    if (c == '"' || c == '`' || (c == '[' && syntax.has(Rule.BRACKET_NAMES))) {
      // MySQL has a string in double quotes, or a name, by its mode.
      skipQuoted(
          c == '[' ? ']' : c, c == '"' && mySqlComments && syntax.has(Rule.BACKSLASH_ESCAPES));
      // The quote stays in front, so that a column called "update" is no keyword.
      return '"' + sql.substring(start + 1, Math.max(start + 1, at - 1));
    }
    if (c == '$' && syntax.has(Rule.DOLLAR_QUOTES) && skipDollarQuoted()) {
      return LITERAL;
    }
    at++;
    if (!isWordPart(c)) {
      return String.valueOf(c);
    }
    while (at < sql.length() && (isWordPart(sql.charAt(at)) || sql.charAt(at) == '$')) {
      at++;
    }
    String letters = sql.substring(start, at).toLowerCase(Locale.ROOT);
    return sql.startsWith("'", at) && skipPrefixedString(letters) ? LITERAL : letters;
  }

  private boolean skipPrefixedString(String prefix) {
    if (prefix.equals("e") && syntax.has(Rule.ESCAPE_STRINGS)) {
      skipQuoted('\'', true);
      return true;
    } else if (syntax.has(Rule.BRACKET_STRINGS) && prefix.matches("n?q") && at + 1 < sql.length()) {
      char open = sql.charAt(at + 1);
      int pair = "[{(<".indexOf(open);
      int close = sql.indexOf((pair < 0 ? open : "]})>".charAt(pair)) + "'", at + 2);
      at = close < 0 ? sql.length() : close + 2;
      isCutOff |= close < 0;
      return true;
    }
    return false;
  }

  private static boolean isWordPart(char c) {
    return c == '_' || c >= 0x80 || Character.isLetterOrDigit(c);
  }

  private void skipQuoted(char quote, boolean backslashEscapes) {
    for (at++; at < sql.length(); at++) {
      char c = sql.charAt(at);
      if ((c == '\\' && backslashEscapes)
          || (c == quote && at + 1 < sql.length() && sql.charAt(at + 1) == quote)) {
        at++;
      } else if (c == quote) {
        break;
      }
    }
    isCutOff |= at >= sql.length();
    at = Math.min(at + 1, sql.length());
  }

  private boolean skipDollarQuoted() {
    int end = at + 1;
    while (end < sql.length() && isWordPart(sql.charAt(end))) {
      end++;
    }
    if (!sql.startsWith("$", end) || Character.isDigit(sql.charAt(at + 1))) {
      return false;
    }
    String tag = sql.substring(at, end + 1);
    int close = sql.indexOf(tag, end + 1);
    at = close < 0 ? sql.length() : close + tag.length();
    isCutOff |= close < 0;
    return true;
  }
}
