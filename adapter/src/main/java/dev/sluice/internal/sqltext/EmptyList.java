package dev.sluice.internal.sqltext;

/**
 * What a database takes in place of an IN list that has no elements, which SQL cannot write. Each
 * form makes IN false and NOT IN true, also for a NULL, and leaves the left side as it was written.
 * A form that does not suit the left side's type is an error, never another result.
 *
 * <p>In a form, {@code %s} is a NULL for each value of the left side.
 */
public enum EmptyList {
  /** The standard's subquery without rows. Some databases take its NULL for a string. */
  STANDARD("select %s from (values (0)) as e (c) where 1 = 0)"),
  /** The same, for a database that needs no FROM. */
  SUBQUERY("select %s where 1 = 0)"),
  /** The same, for Oracle. */
  FROM_DUAL("select %s from dual where 1 = 0)"),
  /** SQL Server takes a bare NULL for an int, which it does not compare with a date or a GUID. */
  STRING_SUBQUERY("select cast(null as varchar(1)) where 1 = 0)"),
  /** HSQLDB gives the parameter the left side's type, and finds no rows in a NULL array. */
  UNNEST("unnest(?))"),
  /**
   * PostgreSQL takes a subquery's NULL for text. A list of one NULL suits every type and gives
   * NULL, which a comparison with an empty array turns into false or true. Written with OPERATOR,
   * that comparison binds more tightly than anything that can stand before the left side.
   */
  EMPTY_ARRAY("null) operator(pg_catalog.=) any ('{}')", "null) operator(pg_catalog.=) all ('{}')"),
  /** Derby has no NULL without a type but a parameter, and reads predicates from left to right. */
  NULL_TEST("?) is not null", "?) is null");

  private final String afterIn;
  private final String afterNotIn;

  EmptyList(String afterEither) {
    this(afterEither, afterEither);
  }

  EmptyList(String afterIn, String afterNotIn) {
    this.afterIn = afterIn;
    this.afterNotIn = afterNotIn;
  }

  /**
   * Returns the text that follows the list's opening parenthesis. A parameter in it must be NULL.
   *
   * @param width how many values the left side has
   */
  String text(boolean isNegated, int width) {
    return (isNegated ? afterNotIn : afterIn).replace("%s", "null" + ", null".repeat(width - 1));
  }
}
