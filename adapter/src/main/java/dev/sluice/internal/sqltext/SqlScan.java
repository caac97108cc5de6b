package dev.sluice.internal.sqltext;

import static dev.sluice.internal.sqltext.NameFinder.words;

import dev.sluice.internal.sqltext.SqlTraits.Kind;
import dev.sluice.internal.sqltext.Syntax.Rule;
import java.util.ArrayList;
import java.util.EnumSet;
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

  /** Common functions that store nothing, for a database whose catalog Sluice cannot read. */
  private static final Set<String> HARMLESS =
      words(
          """
          convert count sum min max avg ifnull greatest least abs round mod floor lower upper \
          length trim concat substring replace repeat extract date_trunc now rank row_number char varchar \
          decimal numeric generate_series system_range unnest sleep pg_sleep\
          """);

  private static final int HEADING = 12;
  private static final int COLUMNS_IN_A_WILDCARD = 8;

  private final SqlWords words;
  private final Syntax syntax;
  private final NameFinder names;

  // Of the statement being read.
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private final StringBuilder heading = new StringBuilder();
  private Kind kind = Kind.READ;
  private Residue residue = Residue.NONE;
  private int width = 1;
  private boolean inSelectList;

  private SqlScan(SqlWords words, Syntax syntax) {
    this.words = words;
    this.syntax = syntax;
    names = new NameFinder(words, syntax);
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
    return all.isEmpty() ? SqlTraits.READ : SqlTraits.ofAll(all);
  }

  private SqlTraits statement(String firstWord) {
    String verb = firstWord;
    while (verb.equals("set")
        && syntax.has(Rule.MYSQL_COMMENTS)
        && words.peek().equals("statement")) {
      // Its settings last only for the statement that follows them.
      while (!verb.isEmpty() && !verb.equals("for")) {
        verb = words.next();
      }
      verb = words.next();
    }
    names.read("", verb);
    heading.append(verb).append(' ');
    String word = words.next();
    if (syntax.has(Rule.ONE_STATEMENT) && BlockScan.FIRST_WORDS.contains(verb)) {
      return BlockScan.of(words, word);
    }
    readVerb(verb, word);
    boolean mayBeRoutine = verb.equals("create") || verb.equals("alter");
    String previous = verb;
    for (int count = 1; !endsStatement(word); count++) {
      if (!kind.isOrdinary() && (count < HEADING || word.equals("transactional"))) {
        heading.append(word).append(' ');
      }
      if (mayBeRoutine && ROUTINES.contains(word)) {
        skipRoutine();
        break;
      }
      mayBeRoutine &= !OTHER_OBJECTS.contains(word);
      if (names.read(previous, word)) {
        readCall(previous.startsWith("\"") ? previous.substring(1) : previous);
      }
      readWord(verb, previous, word);
      previous = word;
      word = words.next();
    }
    names.read(previous, ";");
    return finish();
  }

  private boolean endsStatement(String word) {
    return word.isEmpty() || (word.equals(";") && !syntax.has(Rule.ONE_STATEMENT));
  }

  private SqlTraits finish() {
    add(Trait.JOINS, names.joins());
    add(Trait.WRITES, kind == Kind.WRITE);
    if (kind.isRead() && syntax.has(Rule.FUNCTIONS_ONLY_READ)) {
      traits.remove(Trait.CALLS_WRITER);
    }
    if (kind.isOrdinary()) {
      if (kind == Kind.WRITE && !traits.contains(Trait.RETURNING)) {
        traits.remove(Trait.MANY_ROWS);
      }
      return new SqlTraits(kind, residue, traits, names.names(), width);
    }
    if (OPENS_TRANSACTION.matcher(heading).lookingAt()) {
      traits.add(Trait.OPENS_TRANSACTION);
      traits.remove(Trait.RUNS_PROCEDURE);
      leaves(Residue.OBJECTS);
    }
    add(Trait.COMMITS, syntax.commits().matcher(heading).lookingAt());
    // What it names need not be looked up: it leaves whatever its kind can leave.
    return new SqlTraits(kind, residue, traits, List.of(), width);
  }

  /** Passes over a routine's definition, whose own statements do not run now. */
  private void skipRoutine() {
    int depth = 0;
    String previous = "";
    for (String word = words.next(); !word.isEmpty(); previous = word, word = words.next()) {
      if (previous.equals("end") && LOOPS.contains(word)) {
        depth++;
      } else if (word.equals("begin") || (word.equals("case") && !previous.equals("end"))) {
        depth++;
      } else if (word.equals("end")) {
        depth--;
      } else if (word.equals(";") && depth <= 0 && syntax.has(Rule.ROUTINES_END)) {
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
      case "call" -> runsProcedure(Kind.CALL);
      case "create", "alter", "drop", "rename" -> {
        is(Kind.DDL, second.equals("session") ? Residue.SETTINGS : Residue.NONE);
        traits.add(Trait.CHANGES_SCHEMA);
        traits.add(Trait.RUNS_USER_CODE);
      }
      case "truncate", "comment", "grant", "revoke" -> {
        kind = Kind.DDL;
        traits.add(Trait.RUNS_USER_CODE);
        add(Trait.TRUNCATES, verb.equals("truncate"));
      }
      case "savepoint", "release", "notify", "close", "checkpoint" -> {
        kind = Kind.OTHER;
        add(Trait.RELEASES_SAVEPOINT, verb.equals("release"));
        add(
            Trait.MAY_OPEN_TRANSACTION,
            verb.equals("savepoint") && syntax.has(Rule.SAVEPOINT_BEGINS));
      }
      case "fetch", "move", "analyze", "vacuum", "refresh", "copy" -> {
        kind = Kind.OTHER;
        traits.add(Trait.RUNS_USER_CODE);
      }
      case "commit", "rollback", "abort" -> kind = Kind.END_TRANSACTION;
      case "end" -> kind = syntax.has(Rule.END_COMMITS) ? Kind.END_TRANSACTION : Kind.OTHER;
      case "lock" -> is(Kind.OTHER, isLocal ? Residue.NONE : Residue.OBJECTS);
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
      case "reset", "use", "listen", "pragma", "attach", "discard" ->
          is(Kind.OTHER, Residue.SETTINGS);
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
      case "," -> widen(1);
      case "values" -> add(Trait.LISTS_VALUES, !names.isInParentheses());
      case "." -> {
        // SQLite also takes a literal for a name.
        if (kind == Kind.DDL && syntax.has(Rule.TEMP_SCHEMA) && previous.matches("(?i)\"?temp|'")) {
          leaves(Residue.OBJECTS);
        }
      }
      case "select" -> inSelectList |= !names.isInParentheses() && width == 1;
      case "from" -> {
        inSelectList &= names.isInParentheses();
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
          traits.remove(Trait.CHANGES_SCHEMA);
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
        if (previous.equals("set") && syntax.has(Rule.SET_FUNCTION) && kind != Kind.WRITE) {
          leaves(Residue.OBJECTS);
        }
      }
      case "nextval", "setval" -> traits.add(Trait.MAKES_KEY);
      case "value" -> {
        add(Trait.MAKES_KEY, previous.equals("next"));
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

  private void readCall(String function) {
    add(Trait.CALLS_WRITER, !HARMLESS.contains(function));
    if (function.equals("set_config") ? !words.lastArgumentIs("true") : leavesState(function)) {
      leaves(Residue.OBJECTS);
    } else if (function.equals("last_insert_id") && !words.lastArgumentIs("(")) {
      traits.add(Trait.MAKES_KEY);
    }
  }

  /** Returns whether a built-in function leaves something in the session. */
  public static boolean leavesState(String function) {
    return switch (function) {
      case "set_config",
          "setseed",
          "dblink_connect",
          "get_lock",
          "pg_advisory_lock",
          "pg_advisory_lock_shared",
          "pg_try_advisory_lock",
          "pg_try_advisory_lock_shared" ->
          true;
      default -> false;
    };
  }

  private void widen(int columns) {
    width += inSelectList && !names.isInParentheses() ? columns : 0;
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
