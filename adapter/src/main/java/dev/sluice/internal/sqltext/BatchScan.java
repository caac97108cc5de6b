package dev.sluice.internal.sqltext;

import static dev.sluice.internal.sqltext.SqlWords.words;

import dev.sluice.internal.sqltext.SqlTraits.Kind;
import java.util.EnumSet;
import java.util.Set;

/**
 * Tells the {@link SqlTraits} of a Transact-SQL batch. Its statements need no semicolon between
 * them, so each is known by the reserved word that begins it.
 */
final class BatchScan {
  /** The definition of one of these takes up the rest of its batch. */
  private static final Set<String> ROUTINES = words("proc procedure function trigger view");

  private static final Set<String> BEFORE_A_NAME = words("@ # .");
  private static final Set<String> JOIN_QUERIES = words("union all except intersect for");
  private static final Set<String> BEFORE_NO_WRITE = words("for on then grant deny revoke ,");
  private static final Set<String> AFTER_A_COLUMN = words("= . + - * / % & ^ |");
  private static final Set<String> TRANSACTION = words("tran transaction distributed");
  private static final Set<String> LOCK_HINTS = words("updlock xlock holdlock tablockx");

  /** Statements that change nothing by themselves. */
  private static final Set<String> CONTROL =
      words("if while declare print raiserror throw return waitfor goto fetch close deallocate");

  private static final Set<String> MAY_DO_ANYTHING =
      words("exec execute backup restore bulk dbcc kill open revert setuser updatetext writetext");

  /** Any other first word is the name of a procedure. */
  private static final Set<String> FIRST_WORDS =
      words(
          """
          select with insert update delete merge begin commit rollback save set use create alter \
          drop truncate grant deny revoke\
          """);

  private final SqlWords words;
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private Kind kind = Kind.READ;
  private Residue residue = Residue.NONE;
  private int statements;
  private int depth;

  /** The verb of the write that is being read, until the part that it must have has come. */
  private String unfinished = "";

  private BatchScan(SqlWords words) {
    this.words = words;
  }

  static SqlTraits of(SqlWords words) {
    return new BatchScan(words).scan();
  }

  private SqlTraits scan() {
    String word = words.next();
    while (word.equals(";") || word.equals("(")) {
      word = words.next();
    }
    if (!word.isEmpty() && !FIRST_WORDS.contains(word) && !CONTROL.contains(word)) {
      runsProcedure();
    }
    for (String previous = ""; !word.isEmpty(); ) {
      String next = words.next();
      if (word.matches("create|alter") && ROUTINES.contains(next)) {
        defines();
        break;
      } else if (previous.equals("@")) {
        add(Trait.ASKS_FOR_KEY, word.equals("identity"));
      } else if (!BEFORE_A_NAME.contains(previous)) {
        read(previous, word, next);
      }
      previous = word;
      word = next;
    }
    add(Trait.SEVERAL, statements > 1);
    if (kind == Kind.WRITE && statements == 1 && !traits.contains(Trait.RETURNING)) {
      traits.remove(Trait.MANY_ROWS);
    }
    return new SqlTraits(kind, residue, traits, Set.of(), 1);
  }

  private void read(String previous, String word, String next) {
    switch (word) {
      case "(" -> depth++;
      case ")" -> depth = Math.max(0, depth - 1);
      case "select" -> {
        if (depth == 0 && !JOIN_QUERIES.contains(previous) && !completes("insert")) {
          statements++;
        }
      }
      case "values" -> {
        if (depth == 0) {
          completes("insert");
        }
      }
      case "from" -> traits.add(Trait.MANY_ROWS);
      case "insert", "update", "delete", "merge" -> readWrite(previous, word, next);
      case "into" -> {
        if (kind.isRead() && !next.equals("@")) {
          writes();
        }
      }
      case "output" -> {
        add(Trait.RETURNING, kind == Kind.WRITE);
        add(Trait.MANY_ROWS, kind == Kind.WRITE);
      }
      case "#" -> leaves(previous.matches("table|into") ? Residue.OBJECTS : Residue.NONE);
      case "cursor" -> leaves(Residue.OBJECTS);
      case "value" -> add(Trait.MAKES_KEY, previous.equals("next"));
      case "scope_identity" -> traits.add(Trait.ASKS_FOR_KEY);
      case "set" -> readSet(next);
      case "use" -> {
        if (depth == 0) {
          begins(Kind.OTHER);
          leaves(Residue.SETTINGS);
        }
      }
      case "begin" -> {
        if (TRANSACTION.contains(next) || next.equals("try")) {
          begins(Kind.OTHER);
          add(Trait.OPENS_TRANSACTION, !next.equals("try"));
        }
      }
      case "save" -> begins(Kind.OTHER);
      case "commit" -> begins(Kind.END_TRANSACTION);
      case "rollback" ->
          begins(isToSavepoint(previous, next) ? Kind.ROLLBACK_TO : Kind.END_TRANSACTION);
      case "create", "alter", "drop", "truncate", "grant", "deny", "revoke" -> defines();
      default -> readOther(previous, word);
    }
  }

  private void readOther(String previous, String word) {
    if (MAY_DO_ANYTHING.contains(word) && depth == 0) {
      statements += previous.isEmpty() || completes("insert") ? 0 : 1;
      runsProcedure();
    } else if (CONTROL.contains(word) && depth == 0 && !previous.matches("rows?")) {
      statements++;
    } else if (LOCK_HINTS.contains(word)) {
      is(Kind.LOCKING_READ);
    }
  }

  private void readWrite(String previous, String verb, String next) {
    if (previous.equals("then")) {
      unfinished = verb;
    } else if (previous.equals("for") && kind.isRead()) {
      is(Kind.LOCKING_READ);
    } else if (!(kind == Kind.DDL && BEFORE_NO_WRITE.contains(previous))
        && !next.matches("join|union")) {
      statements += depth == 0 ? 1 : 0;
      unfinished = verb;
      writes();
      add(Trait.INSERTS, verb.equals("insert") || verb.equals("merge"));
      add(Trait.UPSERTS, verb.equals("merge"));
    }
  }

  /** It is a clause of an update, an assignment to a variable, or else changes the session. */
  private void readSet(String next) {
    if (completes("update") || next.matches("null|default|[(]")) {
      return;
    }
    statements++;
    if (!next.equals("@") && !AFTER_A_COLUMN.contains(words.peek())) {
      is(Kind.OTHER);
      leaves(Residue.SETTINGS);
      add(
          Trait.SETS_AUTO_COMMIT,
          next.equals("implicit_transactions") || next.equals("ansi_defaults"));
    }
  }

  /** Only where the batch is nothing else is the last word sure to be a name. */
  private boolean isToSavepoint(String previous, String next) {
    if (!previous.isEmpty() || !TRANSACTION.contains(next)) {
      return false;
    }
    SqlWords ahead = words.ahead();
    String name = ahead.next();
    String after = ahead.next();
    return name.matches("[\"\\w].*")
        && !FIRST_WORDS.contains(name)
        && (after.equals(";") ? ahead.next() : after).isEmpty();
  }

  private boolean completes(String verb) {
    boolean does = unfinished.equals(verb);
    unfinished = does ? "" : unfinished;
    return does;
  }

  private void writes() {
    is(Kind.WRITE);
    traits.add(Trait.WRITES);
  }

  private void defines() {
    begins(Kind.DDL);
    traits.add(Trait.CHANGES_SCHEMA);
  }

  private void runsProcedure() {
    statements = Math.max(1, statements);
    is(Kind.CALL);
    leaves(Residue.OPAQUE);
    traits.add(Trait.RUNS_PROCEDURE);
  }

  private void begins(Kind statement) {
    statements++;
    is(statement);
  }

  private void is(Kind atLeast) {
    kind = kind.compareTo(atLeast) >= 0 ? kind : atLeast;
  }

  private void leaves(Residue more) {
    residue = residue.max(more);
  }

  private void add(Trait trait, boolean holds) {
    if (holds) {
      traits.add(trait);
    }
  }
}
