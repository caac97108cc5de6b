package dev.sluice.internal.sqltext;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a piece of SQL may do, as far as its words show. Words cannot tell a table from a view that
 * writes, so a query is {@linkplain #onOrdinaryTables given the catalog's answer} before it runs.
 */
public final class SqlTraits {
  /** For a driver call that reads, such as one for metadata or the next rows. */
  public static final SqlTraits READ = of(Kind.READ);

  /** For a driver call that writes, such as {@code updateRow}. */
  public static final SqlTraits WRITE = of(Kind.WRITE);

  /** For a rollback to a savepoint. */
  public static final SqlTraits ROLLBACK_TO = of(Kind.ROLLBACK_TO);

  /** For the release of one. */
  public static final SqlTraits RELEASE = READ.with(Trait.RELEASES_SAVEPOINT);

  /** The kinds of statement. Of several in one text, the one listed last here counts. */
  public enum Kind {
    READ,
    LOCKING_READ,
    WRITE,
    CALL,
    OTHER,
    DDL,
    ROLLBACK_TO,
    END_TRANSACTION;

    /** Returns whether it is a query or plain DML, which can run in any transaction. */
    public boolean isOrdinary() {
      return compareTo(WRITE) <= 0;
    }

    /** Returns whether it is a query whose words change no row. */
    public boolean isRead() {
      return compareTo(LOCKING_READ) <= 0;
    }
  }

  private final Kind kind;
  private final Residue residue;
  private final Set<Trait> traits;
  private final Set<String> names;
  private final int width;

  // Unsynchronised caches: a race only repeats the work.
  private @Nullable SqlTraits ordinary;
  private @Nullable SqlTraits unverified;
  private Map.@Nullable Entry<String, String> summary;

  /** The list of ordinary tables that was last found to have all of its names. */
  public @Nullable Object listedIn;

  SqlTraits(Kind kind, Residue residue, Set<Trait> traits, Set<String> names, int width) {
    this.kind = kind;
    this.residue = residue;
    this.traits = traits;
    this.names = names;
    this.width = width;
  }

  private static SqlTraits of(Kind kind) {
    return new SqlTraits(kind, Residue.NONE, EnumSet.noneOf(Trait.class), Set.of(), 1);
  }

  public Kind kind() {
    return kind;
  }

  public Residue residue() {
    return residue;
  }

  /**
   * Returns every word of a query or write that could name a table, function or type. Of DDL it
   * returns the names of what that defines.
   */
  public Set<String> names() {
    return names;
  }

  /** Returns about how many columns its result has. */
  public int width() {
    return width;
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Returns whether its words, in any of its statements, change rows. */
  public boolean writes() {
    return kind == Kind.WRITE || has(Trait.WRITES);
  }

  /** Returns whether it is known to store nothing, unlike even {@code select transfer(?, ?)}. */
  public boolean onlyReads() {
    return claimsToRead() && !has(Trait.UNVERIFIED);
  }

  /** Returns whether it stores nothing, unless one of its tables is a view that does. */
  public boolean claimsToRead() {
    return kind.isRead() && !has(Trait.CALLS_WRITER);
  }

  /** Returns the traits of a query whose names are, or may not be, all ordinary in the catalog. */
  public SqlTraits onOrdinaryTables(boolean areOrdinary) {
    if (!areOrdinary) {
      unverified = unverified != null ? unverified : with(Trait.UNVERIFIED);
      return unverified;
    } else if (ordinary == null) {
      Set<Trait> rest = EnumSet.copyOf(traits);
      rest.remove(Trait.CALLS_WRITER);
      ordinary = new SqlTraits(kind, residue, rest, names, width);
    }
    return ordinary;
  }

  /** Returns the {@link Summary} of the text that these are the traits of, and keeps it. */
  public String summary(String sql, Syntax syntax) {
    Map.Entry<String, String> known = summary;
    // Several texts may share one of the constants.
    if (known == null || !known.getKey().equals(sql)) {
      known = Map.entry(sql, Summary.of(sql, syntax));
      summary = known;
    }
    return known.getValue();
  }

  public SqlTraits with(Trait trait) {
    Set<Trait> all = EnumSet.copyOf(traits);
    all.add(trait);
    return new SqlTraits(kind, residue, all, names, width);
  }

  /** Returns the traits of the statements run together, in that order. */
  public static SqlTraits ofAll(List<SqlTraits> statements) {
    if (statements.size() == 1) {
      return statements.get(0);
    }
    Kind kind = Kind.READ;
    Residue residue = Residue.NONE;
    Set<Trait> traits = EnumSet.of(Trait.SEVERAL);
    Set<String> names = new HashSet<>();
    int width = 1;
    boolean wrote = false;
    for (SqlTraits next : statements) {
      if (wrote && next.has(Trait.COMMITS)) {
        traits.add(Trait.COMMITS_OWN_WRITE);
      }
      wrote |= next.writes() || next.has(Trait.RUNS_PROCEDURE);
      kind = kind.compareTo(next.kind) >= 0 ? kind : next.kind;
      residue = residue.max(next.residue);
      traits.addAll(next.traits);
      names.addAll(next.names);
      width = Math.max(width, next.width);
    }
    // Several statements in one text share a transaction.
    traits.remove(Trait.RUNS_ALONE);
    return new SqlTraits(kind, residue, traits, names, width);
  }
}
