package dev.sluice.internal.sqltext;

import dev.sluice.internal.sqltext.Placeholders.Item;
import dev.sluice.internal.sqltext.Placeholders.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes SQL for the driver, with a {@code ?} for each value, and gathers those values. Its caller
 * fills the places in order. It replaces placeholders, and of the rest only an empty list's comma
 * or closing parenthesis.
 */
public final class SqlRewrite {
  private final String sql;
  private final EmptyList emptyList;

  /** The marks that are operators, which the driver takes written twice. */
  private final List<Place> operators;

  private final StringBuilder out = new StringBuilder();
  private final List<@Nullable Object> values = new ArrayList<>();
  private int copied;
  private int operatorsPassed;

  /** Begins to fill either the names of {@code text} or its marks. */
  public SqlRewrite(Placeholders text, boolean fillsNames) {
    sql = text.sql();
    emptyList = text.syntax().emptyList();
    operators = fillsNames && text.syntax().hasMarkOperators() ? text.marks() : List.of();
  }

  /** Fills a place with one value. */
  public void value(Place place, @Nullable Object value) {
    replace(place.start(), place.end(), "?");
    values.add(value);
  }

  /** Fills an item of an IN list with elements. One that is an array is a tuple. */
  public void list(Place place, Item item, List<@Nullable Object> elements) {
    if (elements.isEmpty()) {
      leaveOut(place, item);
      return;
    }
    replace(place.start(), place.end(), item.hasParentheses() ? "" : "(");
    String separator = "";
    for (Object element : elements) {
      out.append(separator);
      if (element instanceof Object[] tuple) {
        out.append("(?").append(", ?".repeat(tuple.length - 1)).append(')');
        Collections.addAll(values, tuple);
      } else {
        out.append('?');
        values.add(element);
      }
      separator = ", ";
    }
    out.append(item.hasParentheses() ? "" : ")");
  }

  private void leaveOut(Place place, Item item) {
    // The comma before it has been passed if it went with an empty list before this one.
    if (item.before() >= copied && sql.charAt(item.before()) == ',') {
      replace(item.before(), place.end(), "");
    } else if (item.hasParentheses() && sql.charAt(item.after()) == ',') {
      replace(place.start(), item.after() + 1, "");
    } else {
      String text = emptyList.text(item.isNegated(), item.width());
      if (item.hasParentheses()) {
        replace(place.start(), item.after() + 1, text + " ");
      } else {
        replace(place.start(), place.end(), "(" + text + " ");
      }
      if (text.contains("?")) {
        values.add(null);
      }
    }
  }

  private void replace(int start, int end, String text) {
    while (operatorsPassed < operators.size() && operators.get(operatorsPassed).start() < start) {
      int after = operators.get(operatorsPassed++).end();
      out.append(sql, copied, after).append('?');
      copied = after;
    }
    out.append(sql, copied, start).append(text);
    copied = end;
  }

  /** Returns the SQL, once every place has been filled. */
  public String sql() {
    replace(sql.length(), sql.length(), "");
    return out.toString();
  }

  /** Returns a value for each {@code ?} of that SQL. */
  public @Nullable Object[] values() {
    return values.toArray();
  }
}
