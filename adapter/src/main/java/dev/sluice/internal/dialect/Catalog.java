package dev.sluice.internal.dialect;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Asks a database which of some names are anything but an ordinary table or built-in function. */
public interface Catalog {
  /** What {@link #definitions} gives for something that runs no SQL that could write. */
  String HARMLESS = "select 1";

  /** What it gives for something that may write, or whose definition is hidden. */
  String UNKNOWN = "call unknown";

  /**
   * Returns those of the names that some view, table with a policy, or function of the user's has.
   * It is one cheap query, which takes no lock on what it finds.
   */
  Set<String> notOrdinary(Collection<String> names) throws SQLException;

  /**
   * Returns the SQL behind each of those.
   *
   * @param sessionId the session whose query is in question, or the empty string
   */
  List<String> definitions(Collection<String> names, String sessionId) throws SQLException;
}
