package dev.sluice.internal.sqltext;

import static dev.sluice.internal.sqltext.SqlWords.words;

import dev.sluice.internal.sqltext.SqlTraits.Kind;
import dev.sluice.internal.sqltext.Syntax.Rule;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells a statement's {@link SqlTraits} from its words. In doubt, it assumes the worse. */
public final class SqlScan {
  private static final Set<String> LEADING_MARKS = words("( { ? =");
  private static final Set<String> BEFORE_WILDCARD = words("select distinct all returning , .");
  private static final Set<String> BEFORE_TEMPORARY =
      words("create replace local global private cached memory into");
  private static final Set<String> ROUTINES =
      words("procedure proc function trigger event package");
  private static final Set<String> OTHER_OBJECTS =
      words("table view index sequence schema user role type ( as");

  /** What follows an END that closes no BEGIN or CASE. */
  private static final Set<String> LOOPS = words("if loop while repeat for");

  /** Elsewhere, BEGIN opens a block of procedural code. */
  private static final Pattern OPENS_TRANSACTION =
      Pattern.compile(
          "(start|xa) |begin ($|(tran(saction)?|distributed|work|isolation|read|(not )?deferrable|deferred|immediate|exclusive) )");

  private static final Set<String> BEFORE_DEFINED_NAME =
      words("table view function type domain sequence synonym exists only to . ,");

  /** A name after one of these is followed by its columns or its size, and is no call. */
  private static final Set<String> BEFORE_NO_CALL =
      words("as with recursive : into insert replace table ignore");

  private static final Set<String> END_OF_TABLES = words("where group order having limit");

  /** A query made only of these, of literals and of numbers reaches nothing in the catalog. */
  private static final Set<String> INERT = words("' ? , . ( )");

  private static final Pattern RUNS_ALONE =
      Pattern.compile(
          "(vacuum|reindex|cluster|discard all|alter system|\\w+ (database|tablespace|subscription)"
              + "|(commit|rollback) prepared|(create|drop|alter) .* concurrently) ");

  private static final int HEADING = 12;
  private static final int COLUMNS_IN_A_WILDCARD = 8;

  private final SqlWords words;
  private final Syntax syntax;

  // Of the statement being read.
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private final StringBuilder heading = new StringBuilder();
  private Kind kind = Kind.READ;
  private Residue residue = Residue.NONE;
  private int width = 1;
  private final Set<String> names = new HashSet<>();
  private int depth;
  private boolean isInert = true;
  private boolean inSelectList;
  private boolean amongTables;
  private boolean releasesLock;

  private SqlScan(SqlWords words, Syntax syntax) {
    this.words = words;
    this.syntax = syntax;
  }

  public static SqlTraits of(String sql, Syntax syntax) {
    SqlWords words = new SqlWords(sql, syntax);
    if (syntax.has(Rule.BATCHES)) {
      return BatchScan.of(words);
    }
    List<SqlTraits> all = new ArrayList<>(1);
    for (String verb = words.next(); !verb.isEmpty(); verb = words.next()) {
      if (!verb.equals(";") && !LEADING_MARKS.contains(verb)) {
        all.add(new SqlScan(words, syntax).statement(verb));
      }
    }
    SqlTraits traits = all.isEmpty() ? SqlTraits.READ : SqlTraits.ofAll(all);
    return all.isEmpty() || words.isCutOff() ? traits.with(Trait.INCOMPLETE) : traits;
  }

  private SqlTraits statement(String first) {
    String verb = first;
    String word = words.next();
    while (verb.equals("set") && word.equals("statement") && syntax.has(Rule.MYSQL_COMMENTS)) {
      // Its settings last only for the statement that follows them.
      while (!word.isEmpty() && !word.equals("for")) {
        word = words.next();
      }
      verb = words.next();
      word = words.next();
    }
    heading.append(verb).append(' ');
    if (syntax.has(Rule.ONE_STATEMENT) && BlockScan.FIRST_WORDS.contains(verb)) {
      return BlockScan.of(words, word);
    }
    readVerb(verb, word);
    boolean mayBeRoutine = verb.equals("create") || verb.equals("alter");
    String previous = verb;
    String beforePrevious = "";
    boolean previousIsName = false;
    for (int count = 1; !endsStatement(word); count++) {
      if (!kind.isOrdinary() && (count < HEADING || word.equals("transactional"))) {
        heading.append(word).append(' ');
      }
      if (mayBeRoutine && ROUTINES.contains(word)) {
        skipRoutine();
        break;
      }
      mayBeRoutine &= !OTHER_OBJECTS.contains(word);
      if (word.equals("(") && previousIsName && !BEFORE_NO_CALL.contains(beforePrevious)) {
        readCall(previous);
      }
      previousIsName = words.isName();
      readName(previous, word);
      readWord(verb, previous, word);
      // A schema's name and its dot say nothing of what the next name is.
      beforePrevious = word.equals(".") || previous.equals(".") ? beforePrevious : previous;
      previous = word;
      word = words.next();
    }
    return finish();
  }

  /** Any name may be a table's or a function's, so none is left out for where it stands. */
  private void readName(String previous, String word) {
    // On MySQL, a built-in function always wins over a stored one of the same name.
    isInert &=
        INERT.contains(word)
            || Character.isDigit(word.charAt(0))
            || (syntax.has(Rule.MYSQL_COMMENTS) && word.matches("sleep|connection_id"));
    if (words.isName()
        && (kind != Kind.DDL || (depth == 0 && BEFORE_DEFINED_NAME.contains(previous)))) {
      names.add(words.name());
    }
    amongTables &= depth > 0 || !END_OF_TABLES.contains(word);
  }

  private boolean endsStatement(String word) {
    return word.isEmpty() || (word.equals(";") && !syntax.has(Rule.ONE_STATEMENT));
  }

  private SqlTraits finish() {
    add(Trait.WRITES, kind == Kind.WRITE);
    if (kind.isRead() && syntax.has(Rule.FUNCTIONS_ONLY_READ)) {
      traits.remove(Trait.CALLS_WRITER);
    }
    // A view or a default only names the function that would take the lock.
    if (releasesLock || kind == Kind.DDL) {
      traits.remove(Trait.HOLDS_SESSION);
    }
    if (kind.isOrdinary()) {
      if (kind == Kind.WRITE && !traits.contains(Trait.RETURNING)) {
        traits.remove(Trait.MANY_ROWS);
      }
      if (isInert) {
        names.clear();
      } else if (names.isEmpty()) {
        // An operator may be the user's own, which any look in the catalog reports.
        names.add("select");
      }
      return new SqlTraits(kind, residue, traits, Set.copyOf(names), width);
    }
    if (OPENS_TRANSACTION.matcher(heading).lookingAt()) {
      traits.add(Trait.OPENS_TRANSACTION);
      traits.remove(Trait.RUNS_PROCEDURE);
      leaves(Residue.OBJECTS);
    }
    add(Trait.COMMITS, syntax.commits().matcher(heading).lookingAt());
    add(Trait.RUNS_ALONE, RUNS_ALONE.matcher(heading).lookingAt());
    return new SqlTraits(kind, residue, traits, Set.copyOf(names), width);
  }

  /** Passes over a routine's definition, whose own statements do not run now. */
  private void skipRoutine() {
    int blocks = 0;
    String previous = "";
    for (String word = words.next(); !word.isEmpty(); previous = word, word = words.next()) {
      if ((previous.isEmpty() || previous.equals(".")) && words.isName()) {
        names.add(words.name());
      }
      if (previous.equals("end") && LOOPS.contains(word)) {
        blocks++;
      } else if (word.equals("begin") || (word.equals("case") && !previous.equals("end"))) {
        blocks++;
      } else if (word.equals("end")) {
        blocks--;
      } else if (word.equals(";") && blocks <= 0 && syntax.has(Rule.ROUTINES_END)) {
        return;
      }
    }
  }

  private void readVerb(String verb, String second) {
    boolean isLocal = syntax.has(Rule.LOCAL_SETTINGS);
    switch (verb) {
      case "select", "with", "values", "table", "show", "explain", "describe", "desc" -> {
        inSelectList = verb.equals("select");
        add(Trait.MANY_ROWS, verb.equals("table"));
      }
      case "insert", "update", "delete", "merge", "replace", "upsert" -> {
        kind = Kind.WRITE;
        add(Trait.INSERTS, !verb.equals("update") && !verb.equals("delete"));
        add(Trait.UPSERTS, verb.equals("merge") || verb.equals("upsert"));
      }
      case "call" -> {
        // On HSQLDB and H2, this is how a sequence or the last key is read.
        String third = words.peek();
        if (!(second.matches("next|current") && third.equals("value"))
            && !(second.equals("identity") && third.equals("(") && words.hasNoArguments())) {
          runsProcedure(Kind.CALL);
        }
      }
      case "create", "alter", "drop", "rename" -> {
        is(Kind.DDL, second.equals("session") ? Residue.SETTINGS : Residue.NONE);
        traits.add(Trait.CHANGES_SCHEMA);
      }
      case "truncate", "comment", "grant", "revoke" -> {
        kind = Kind.DDL;
        add(Trait.TRUNCATES, verb.equals("truncate"));
      }
      case "savepoint", "release", "notify", "close", "checkpoint" -> {
        kind = Kind.OTHER;
        add(Trait.RELEASES_SAVEPOINT, verb.equals("release"));
        add(
            Trait.MAY_OPEN_TRANSACTION,
            verb.equals("savepoint") && syntax.has(Rule.SAVEPOINT_BEGINS));
      }
      case "fetch", "move", "analyze", "vacuum", "refresh", "copy" -> kind = Kind.OTHER;
      case "commit", "rollback", "abort" -> {
        kind = Kind.END_TRANSACTION;
        add(Trait.ROLLS_BACK, !verb.equals("commit"));
      }
      case "end" -> kind = syntax.has(Rule.END_COMMITS) ? Kind.END_TRANSACTION : Kind.OTHER;
      case "lock" -> {
        is(Kind.OTHER, isLocal ? Residue.NONE : Residue.OBJECTS);
        add(Trait.HOLDS_SESSION, syntax.has(Rule.MYSQL_COMMENTS));
      }
      case "listen" -> {
        is(Kind.OTHER, Residue.SETTINGS);
        traits.add(Trait.HOLDS_SESSION);
      }
      case "declare" -> {
        // On PostgreSQL it opens a cursor, which ends with its transaction unless it says HOLD.
        if (syntax.has(Rule.OWN_OPERATORS)) {
          kind = Kind.OTHER;
        } else {
          runsProcedure(Kind.OTHER);
        }
      }
      case "set" ->
          is(
              Kind.OTHER,
              switch (second) {
                case "@" -> Residue.OBJECTS;
                case "local", "transaction", "constraints" ->
                    isLocal ? Residue.NONE : Residue.SETTINGS;
                default -> Residue.SETTINGS;
              });
      case "prepare" ->
          is(second.equals("transaction") ? Kind.END_TRANSACTION : Kind.OTHER, Residue.SETTINGS);
      case "reset", "use", "pragma", "attach", "discard" -> is(Kind.OTHER, Residue.SETTINGS);
      default -> runsProcedure(Kind.OTHER);
    }
  }

  private void readWord(String verb, String previous, String word) {
    switch (word) {
      case "*" -> {
        if (BEFORE_WILDCARD.contains(previous)) {
          traits.add(Trait.WILDCARD);
          widen(COLUMNS_IN_A_WILDCARD - 1);
        }
      }
      case "," -> {
        widen(1);
        add(Trait.JOINS, amongTables && depth == 0);
      }
      case ")" -> depth = Math.max(0, depth - 1);
      case "join" -> traits.add(Trait.JOINS);
      case "hold" ->
          leaves(
              verb.equals("declare") && previous.equals("with") ? Residue.OBJECTS : Residue.NONE);
      case "values" -> add(Trait.LISTS_VALUES, depth == 0);
      case "." -> {
        // SQLite also takes a literal for a name.
        if (kind == Kind.DDL && syntax.has(Rule.TEMP_SCHEMA) && previous.matches("(?i)\"?temp|'")) {
          leaves(Residue.OBJECTS);
        }
      }
      case "select" -> inSelectList |= depth == 0 && width == 1;
      case "from" -> {
        inSelectList &= depth > 0;
        amongTables = true;
        add(Trait.JOINS, traits.contains(Trait.MANY_ROWS));
        traits.add(Trait.MANY_ROWS);
      }
      case "returning" -> {
        traits.add(Trait.RETURNING);
        add(Trait.MANY_ROWS, !verb.equals("insert"));
      }
      case "insert", "update", "delete", "merge", "share" -> readInnerVerb(previous, word);
      case "into" -> kind = kind.isRead() ? Kind.WRITE : kind;
      case "to" -> kind = verb.equals("rollback") ? Kind.ROLLBACK_TO : kind;
      case "chain" -> add(Trait.OPENS_TRANSACTION, kind == Kind.END_TRANSACTION);
      case "autocommit" -> add(Trait.SETS_AUTO_COMMIT, verb.equals("set"));
      case "only", "transaction_read_only" -> add(Trait.ASKS_READ_ONLY, verb.equals("set"));
      case "time_zone", "zone" -> add(Trait.SETS_TIME_ZONE, verb.equals("set"));
      case "temp", "temporary" -> {
        if (BEFORE_TEMPORARY.contains(previous) && !verb.equals("insert")) {
          leaves(Residue.OBJECTS);
          // A temporary view, unlike a table, can give a query's name a meaning that writes.
          if (!words.peek().matches("view|recursive")) {
            traits.remove(Trait.CHANGES_SCHEMA);
          }
        }
      }
      case "@" -> leaves(previous.equals("into") ? Residue.OBJECTS : Residue.NONE);
      case "=" ->
          leaves(
              previous.equals(":") && !syntax.has(Rule.ONE_STATEMENT)
                  ? Residue.OBJECTS
                  : Residue.NONE);
      case "pg_temp", "\"pg_temp", "pg_settings" ->
          leaves(kind.isRead() ? Residue.NONE : Residue.OBJECTS);
      case "(" -> {
        depth++;
        if (previous.equals("set") && syntax.has(Rule.SET_FUNCTION) && kind != Kind.WRITE) {
          leaves(Residue.OBJECTS);
        }
      }
      // The catalog is not asked for the name that U&"d\0061ta" stands for.
      case "&" -> leaves(previous.equals("u") ? Residue.FUNCTION : Residue.NONE);
      case "lock", "export" -> add(Trait.HOLDS_SESSION, verb.matches("flush|backup"));
      case "sql_calc_found_rows" -> leaves(Residue.INDIRECT);
      case "nextval", "setval" -> makesKey();
      case "value" -> {
        if (previous.equals("next")) {
          makesKey();
        }
        add(Trait.ASKS_FOR_KEY, previous.equals("current") || previous.equals("previous"));
      }
      case "lastval", "currval", "last_insert_id", "last_insert_rowid", "identity_val_local" ->
          add(Trait.ASKS_FOR_KEY, kind != Kind.DDL);
      case "identity" -> add(Trait.ASKS_FOR_KEY, previous.equals("@") || previous.equals("call"));
      default -> {}
    }
  }

  private void readInnerVerb(String previous, String word) {
    boolean locks = previous.equals("for") || previous.equals("key") || previous.equals("in");
    add(Trait.UPSERTS, traits.contains(Trait.INSERTS) && previous.matches("do|key"));
    if (kind.isRead() && (locks || !word.equals("share")) && !previous.equals(".")) {
      kind = locks ? Kind.LOCKING_READ : Kind.WRITE;
      add(Trait.INSERTS, word.equals("insert") || word.equals("merge"));
    }
  }

  private void readCall(String word) {
    if (BuiltInFunctions.isKeyword(word)) {
      return;
    }
    String function = word.startsWith("\"") ? word.substring(1) : word;
    if (BuiltInFunctions.keepsNoState(function)) {
      return;
    }
    traits.add(Trait.CALLS_WRITER);
    leaves(Residue.FUNCTION);
    releasesLock |= BuiltInFunctions.releasesSessionLock(function);
    if (BuiltInFunctions.takesSessionLock(function)) {
      traits.add(Trait.HOLDS_SESSION);
      leaves(Residue.OBJECTS);
    } else if (function.equals("set_config") && !words.lastArgumentIs("true")) {
      leaves(Residue.OBJECTS);
    } else if (function.equals("last_insert_id") && !words.lastArgumentIs("(")) {
      makesKey();
    }
  }

  private void makesKey() {
    traits.add(Trait.MAKES_KEY);
    leaves(Residue.INDIRECT);
  }

  private void widen(int columns) {
    width += inSelectList && depth == 0 ? columns : 0;
  }

  private void add(Trait trait, boolean holds) {
    if (holds) {
      traits.add(trait);
    }
  }

  private void runsProcedure(Kind newKind) {
    is(newKind, Residue.OPAQUE);
    traits.add(Trait.RUNS_PROCEDURE);
  }

  private void is(Kind newKind, Residue newResidue) {
    kind = newKind;
    residue = newResidue;
  }

  private void leaves(Residue more) {
    residue = residue.max(more);
  }
}
