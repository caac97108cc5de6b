package dev.sluice.internal.sqltext;

import static dev.sluice.internal.sqltext.SqlWords.words;

import dev.sluice.internal.sqltext.SqlTraits.Kind;
import java.util.EnumSet;
import java.util.Set;

/** Tells the {@link SqlTraits} of a PL/SQL block. */
final class BlockScan {
  /** The last begins a label. */
  static final Set<String> FIRST_WORDS = words("begin declare <");

  private static final Set<String> WRITES = words("insert update delete merge");

  private BlockScan() {}

  /** Reads the rest of one. Its COMMIT ends its caller's transaction, unless it has its own. */
  static SqlTraits of(SqlWords words, String second) {
    Set<Trait> traits = EnumSet.of(Trait.RUNS_PROCEDURE);
    boolean ends = false;
    boolean isAutonomous = false;
    Residue residue = Residue.OPAQUE;
    for (String previous = "", word = second; !word.isEmpty(); ) {
      String next = words.next();
      if (!previous.equals(".")) {
        isAutonomous |= word.equals("autonomous_transaction");
        ends |= word.equals("commit") || (word.equals("rollback") && !isToSavepoint(next, words));
        if (word.equals("execute") && next.equals("immediate")) {
          // That is the way for a block to run ALTER SESSION.
          residue = Residue.SETTINGS;
        }
        if (WRITES.contains(word) && !previous.equals("for")) {
          traits.add(Trait.WRITES);
        }
      }
      previous = word;
      word = next;
    }
    Kind kind = ends && !isAutonomous ? Kind.END_TRANSACTION : Kind.CALL;
    return new SqlTraits(kind, residue, traits, Set.of(), 1);
  }

  private static boolean isToSavepoint(String afterRollback, SqlWords words) {
    return (afterRollback.equals("work") ? words.peek() : afterRollback).equals("to");
  }
}
