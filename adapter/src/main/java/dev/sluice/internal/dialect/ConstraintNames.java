package dev.sluice.internal.dialect;

/**
 * Patterns whose first group is a constraint's name in a database's message. These databases
 * translate their messages, so a pattern goes by quotes and SQL's keywords, and never by the words
 * around them.
 */
public final class ConstraintNames {
  /**
   * The last quoted text, since the duplicate value comes first and may have quotes of its own. A
   * driver can be set to add the statement.
   */
  public static final String MARIADB_UNIQUE = "'([^']*)'[^']*?(?:\nQuery |$)";

  /** MySQL puts the table's name in front. */
  public static final String MYSQL_UNIQUE = "'(?:[^'.]*\\.)?([^']*)'[^']*?(?:\nQuery |$)";

  /** The quotes are double ones in the mode ANSI_QUOTES. */
  public static final String MYSQL_FOREIGN_KEY = "CONSTRAINT [`\"]([^`\"]*)";

  public static final String MYSQL_CHECK = "[`'\"]([^`'\"]*)";

  /**
   * The first name after its schema, with or without doubled quotes. From H2 2.4 on that is the
   * constraint. Before, it is the index, which is named after the constraint. The index of a
   * primary key or of an unnamed constraint tells nothing of its name.
   */
  public static final String H2_UNIQUE =
      "^[^\"]*\"(?:\"\"[^\"]*\"\"|[^\".\\s]+)\\.(?:\"\")?(?!CONSTRAINT_INDEX_|PRIMARY_KEY_)([^\"]+?)(?:_INDEX_\\w+)?(?:\"\")? (?:INDEX|PRIMARY KEY|ON) ";

  /** For a foreign key or a check. */
  public static final String H2_OTHER = "^[^\"]*\"([^\"]+?): ";

  private ConstraintNames() {}
}
