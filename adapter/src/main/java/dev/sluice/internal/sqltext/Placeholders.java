package dev.sluice.internal.sqltext;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The places for arguments in a piece of SQL, found in one pass over its words. Immutable. */
public final class Placeholders {
  private static final Set<String> BEGIN_A_QUERY = SqlWords.words("select values table with");

  /** After any other word, a parenthesis holds a function's arguments and not a row of values. */
  private static final Set<String> BEFORE_A_ROW =
      SqlWords.words("where and or xor not on when then else having select by case row distinct");

  /** The cache starts afresh once it has taken so many characters of SQL. */
  private static final int MOST_CACHED = 1 << 20;

  private static final Map<String, Placeholders> CACHE = new ConcurrentHashMap<>();
  private static final AtomicInteger CACHED = new AtomicInteger();

  /**
   * One placeholder.
   *
   * @param name empty for a {@code ?}. It may have dots, as in {@code price.amount}.
   * @param item set if the placeholder is a whole item of an IN list, so that a list can fill it
   * @param isInList whether it is such an item or any part of one, outside a subquery
   */
  public record Place(String name, int start, int end, @Nullable Item item, boolean isInList) {}

  /**
   * Where a placeholder stands in its IN list.
   *
   * @param before the offset of the parenthesis or comma before it, or -1 for {@code x in :list}
   * @param after the offset of the comma or parenthesis after it, or -1 likewise
   * @param width how many values the left side seems to have. The database refuses a wrong count.
   */
  public record Item(int before, int after, boolean isNegated, int width) {
    public boolean hasParentheses() {
      return before >= 0;
    }
  }

  private record Word(String text, int start, int end, boolean touchesPrevious, boolean isName) {}

  /** What is known of a parenthesis or bracket that is still open. */
  private static final class Group {
    /** Set if it follows an IN, until it turns out to hold a query. */
    @Nullable Item list;

    boolean isInList;
    boolean mayBeRow;
    int width = 1;
  }

  private final String sql;
  private final Syntax syntax;
  private final List<Place> named = new ArrayList<>();
  private final List<Place> marks = new ArrayList<>();
  private final boolean hasNumberedMarks;
  private final String withoutNames;

  /** Returns those of {@code sql}, which is scanned only once while it is in use. */
  public static Placeholders of(String sql, Syntax syntax) {
    Placeholders known = CACHE.get(sql);
    if (known == null || !known.syntax.readsAs(syntax)) {
      known = new Placeholders(sql, syntax);
      if (sql.length() <= MOST_CACHED / 16) {
        if (CACHED.addAndGet(sql.length()) > MOST_CACHED) {
          CACHED.set(0);
          CACHE.clear();
        }
        CACHE.put(sql, known);
      }
    }
    return known;
  }

  private Placeholders(String sql, Syntax syntax) {
    this.sql = sql;
    this.syntax = syntax;
    hasNumberedMarks = new Scan().run();
    SqlRewrite plain = new SqlRewrite(this, true);
    named.forEach(place -> plain.value(place, null));
    withoutNames = named.isEmpty() ? sql : plain.sql();
  }

  /** Returns each {@code :name}, in order. */
  public List<Place> named() {
    return named;
  }

  /** Returns each {@code ?}, in order. */
  public List<Place> marks() {
    return marks;
  }

  /** Returns whether a mark has a number, as in {@code ?1}, so that its order tells nothing. */
  public boolean hasNumberedMarks() {
    return hasNumberedMarks;
  }

  /** Returns the SQL with a {@code ?} for each name. */
  public String withoutNames() {
    return withoutNames;
  }

  public String sql() {
    return sql;
  }

  Syntax syntax() {
    return syntax;
  }

  /** Fills the two lists of places. */
  private final class Scan {
    private final List<Word> words = new ArrayList<>();
    private final Deque<Group> outer = new ArrayDeque<>();
    private Group group = new Group();

    /** How many values the row had that the last closing parenthesis ended, or else 1. */
    private int lastWidth = 1;

    /** Returns whether it met a numbered mark. */
    boolean run() {
      SqlWords split = new SqlWords(sql, syntax);
      for (String word = split.next(); !word.isEmpty(); word = split.next()) {
        words.add(
            new Word(word, split.start(), split.end(), split.touchesPrevious(), split.isName()));
      }
      boolean isNumbered = false;
      for (int at = 0; at < words.size(); at++) {
        if (is(at, "?") && is(at + 1, "?") && touches(at + 1)) {
          // The PostgreSQL driver's way to write the operator.
          at++;
        } else if (is(at, "?")) {
          isNumbered |= touches(at + 1) && Character.isDigit(text(at + 1).charAt(0));
          marks.add(place(at, at));
        } else if (is(at, ":") && isNamePart(at + 1) && !isCastSliceOrLabel(at)) {
          int first = at++;
          while (is(at + 1, ".") && touches(at + 1) && isNamePart(at + 2)) {
            at += 2;
          }
          named.add(place(first, at));
        } else {
          followGroups(at);
        }
      }
      return isNumbered;
    }

    private String text(int at) {
      return at >= 0 && at < words.size() ? words.get(at).text : "";
    }

    private boolean is(int at, String text) {
      return text(at).equals(text);
    }

    private boolean touches(int at) {
      return at > 0 && at < words.size() && words.get(at).touchesPrevious;
    }

    private boolean isNamePart(int at) {
      return touches(at) && Character.isJavaIdentifierStart(text(at).charAt(0));
    }

    private boolean isCastSliceOrLabel(int colon) {
      char before = touches(colon) ? sql.charAt(words.get(colon).start - 1) : ' ';
      return Character.isJavaIdentifierPart(before) || ":)]'\"".indexOf(before) >= 0;
    }

    /** Returns whether that word is the keyword, and not the end of a placeholder's name. */
    private boolean isKeyword(int at, String keyword) {
      return is(at, keyword) && !(touches(at) && (is(at - 1, ":") || is(at - 1, ".")));
    }

    private void followGroups(int at) {
      String word = text(at);
      if (word.equals("(") || word.equals("[")) {
        Group inner = new Group();
        inner.list = word.equals("(") ? listAfter(at - 1) : null;
        inner.isInList = inner.list != null || group.isInList;
        inner.mayBeRow =
            at == 0 || !words.get(at - 1).isName || BEFORE_A_ROW.contains(text(at - 1));
        outer.push(group);
        group = inner;
      } else if ((word.equals(")") || word.equals("]")) && !outer.isEmpty()) {
        lastWidth = group.width;
        group = outer.pop();
      } else if (word.equals(",") && group.mayBeRow) {
        group.width++;
      } else if (word.equals("from")) {
        // A subquery's columns have ended.
        group.mayBeRow &= is(at - 1, "distinct");
      } else if (BEGIN_A_QUERY.contains(word) && (is(at - 1, "(") || word.equals("select"))) {
        group.list = null;
        group.isInList = false;
      }
    }

    /** Returns the list that begins after the word at {@code in}, if that is an IN. */
    private @Nullable Item listAfter(int in) {
      if (!isKeyword(in, "in")) {
        return null;
      }
      boolean isNegated = isKeyword(in - 1, "not");
      return new Item(-1, -1, isNegated, is(in - (isNegated ? 2 : 1), ")") ? lastWidth : 1);
    }

    private Place place(int first, int last) {
      Item list = group.list;
      Item item =
          list != null
                  && (is(first - 1, "(") || is(first - 1, ","))
                  && (is(last + 1, ")") || is(last + 1, ","))
              ? new Item(
                  words.get(first - 1).start, words.get(last + 1).start, list.isNegated, list.width)
              : listAfter(first - 1);
      int start = words.get(first).start;
      int end = words.get(last).end;
      return new Place(
          sql.substring(start + 1, end), start, end, item, item != null || group.isInList);
    }
  }
}
