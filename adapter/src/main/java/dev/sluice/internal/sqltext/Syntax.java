package dev.sluice.internal.sqltext;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * One database's rules for SQL text.
 *
 * @param commits matches the first words, in lower case and each with a space after it, of a
 *     statement that commits the open transaction
 */
public record Syntax(Set<Rule> rules, Pattern commits, EmptyList emptyList) {
  private static final Pattern NEVER = Pattern.compile("(?!)");

  /** What differs from standard SQL. */
  public enum Rule {
    NESTED_COMMENTS,
    /** From {@code //} to the end of the line. */
    SLASH_COMMENTS,
    /** {@code #}, a space after {@code --}, and comments whose content runs. */
    MYSQL_COMMENTS,
    /** In every string. */
    BACKSLASH_ESCAPES,
    /** {@code E'...'} has them. */
    ESCAPE_STRINGS,
    DOLLAR_QUOTES,
    /** {@code q'[...]'}. */
    BRACKET_STRINGS,
    /** {@code [name]}. */
    BRACKET_NAMES,
    /** A name without quotes stands for itself in lower case. */
    FOLDS_DOWN,
    /** {@code SET LOCAL}, {@code SET TRANSACTION} and {@code LOCK} end with the transaction. */
    LOCAL_SETTINGS,
    /** {@code END} is {@code COMMIT}. */
    END_COMMITS,
    /** A routine's definition ends at the first semicolon outside {@code BEGIN ... END}. */
    ROUTINES_END,
    /** {@code SET(@a, 1)} assigns a variable. */
    SET_FUNCTION,
    /** {@code SAVEPOINT} outside a transaction begins one. */
    SAVEPOINT_BEGINS,
    /** What is created in the schema {@code temp} is temporary. */
    TEMP_SCHEMA,
    /** A function in a query cannot write in that query's transaction. */
    FUNCTIONS_ONLY_READ,
    /** A text is one statement, and only a block of code has semicolons. */
    ONE_STATEMENT,
    /** A text is a Transact-SQL batch. */
    BATCHES,
    /** Users can define operators and casts. */
    OWN_OPERATORS
  }

  public static Syntax of(Rule... rules) {
    Set<Rule> set = EnumSet.noneOf(Rule.class);
    set.addAll(List.of(rules));
    return new Syntax(set, NEVER, EmptyList.STANDARD);
  }

  public Syntax committingAt(String firstWords) {
    return new Syntax(rules, Pattern.compile(firstWords), emptyList);
  }

  public Syntax with(EmptyList form) {
    return new Syntax(rules, commits, form);
  }

  public Syntax with(Rule rule, boolean holds) {
    Set<Rule> set = EnumSet.copyOf(rules);
    if (holds) {
      set.add(rule);
    } else {
      set.remove(rule);
    }
    return new Syntax(set, commits, emptyList);
  }

  /** Returns a name in the quotes that keep it as it is. */
  public String quote(String name) {
    return nameQuote() + name.replace(nameQuote(), nameQuote() + nameQuote()) + nameQuote();
  }

  private String nameQuote() {
    return has(Rule.MYSQL_COMMENTS) ? "`" : "\"";
  }

  /** Returns whether {@code text} is a name, with up to two more before it, and nothing else. */
  public boolean isQualifiedName(String text) {
    String part =
        "(?:[\\p{L}_][\\p{L}\\p{M}\\p{N}_$]*+|(?:%1$s[^%1$s]++%1$s)++%2$s)"
            .formatted(nameQuote(), has(Rule.BRACKET_NAMES) ? "|\\[[^]]++]|#\\w++" : "");
    return text.length() < 1000 && text.matches(part + "(?:\\." + part + "){0,2}");
  }

  /** Returns whether any statement but COMMIT commits, and so a procedure can. */
  public boolean commitsImplicitly() {
    return commits != NEVER;
  }

  /** Returns whether a {@code ?} can be an operator, which its driver takes written twice. */
  public boolean hasMarkOperators() {
    return has(Rule.OWN_OPERATORS);
  }

  /** Returns whether both find and fill the same placeholders in any text. */
  boolean readsAs(Syntax other) {
    return emptyList == other.emptyList && rules.equals(other.rules);
  }

  boolean has(Rule rule) {
    return rules.contains(rule);
  }
}
