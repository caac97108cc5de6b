package dev.sluice.internal.server.glassfish;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.config.Settings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The outcomes of the transactions of the server's earlier runs. A run's are taken from the log
 * once, and kept in its {@link RunFolder}, so that each pool gets the same answer however late it
 * comes. A branch is committed only on a record of that decision. It is rolled back only if its run
 * is over, no last agent was deciding, and the log provably still had all of that run's decisions,
 * on a version of the server that Sluice is tested with.
 */
final class EarlierRuns {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  /**
   * How long a run is kept once its pools have been seen, in case one was not where it used to be.
   */
  private static final Duration KEPT = Duration.ofDays(30);

  enum Outcome {
    COMMITTED(null),
    ROLLED_BACK(null),
    LAST_AGENTS(
        "only the database of its last agent, a local resource, knows whether that committed"),
    FORGOTTEN(
        "the server's log no longer says how it ended, as when automatic-recovery runs before the adapter is deployed"),
    UNTESTED(
        "Sluice finds no decision to commit it, but is not tested with the log of this version of the server. The server's own automatic-recovery would finish it"),
    /** Another instance is still running it. */
    RUNNING(null),
    /** Sluice has no notes on it, or cannot read its log. */
    NOT_SLUICES(null);

    /** Why Sluice leaves such a branch to a person, or null if it does not. */
    final @Nullable String doubt;

    Outcome(@Nullable String doubt) {
      this.doubt = doubt;
    }

    /** Returns whether the server's recovery, which goes by its log alone, would end it rightly. */
    boolean isSafeWithServer() {
      return this == ROLLED_BACK || this == UNTESTED || this == NOT_SLUICES;
    }
  }

  /** A run's outcomes. {@code otherwise} is that of a transaction with no record. */
  private record Run(Set<String> commits, Set<String> lastAgents, Outcome otherwise) {
    Outcome outcomeOf(TransactionId id) {
      if (commits.contains(id.number())) {
        return Outcome.COMMITTED;
      }
      return lastAgents.contains(id.number()) ? Outcome.LAST_AGENTS : otherwise;
    }
  }

  private final boolean isTestedVersion;

  private final Map<String, Run> runs = new ConcurrentHashMap<>();

  /** The files of the pools that may have branches left, and what each says. */
  private final Map<Path, String> pools = new ConcurrentHashMap<>();

  private final Set<String> reached = ConcurrentHashMap.newKeySet();

  @GuardedBy("this")
  private final Set<Path> directoriesRead = new HashSet<>();

  EarlierRuns(boolean isTestedVersion) {
    this.isTestedVersion = isTestedVersion;
  }

  /**
   * Reads the runs of a log that it has not read before, and returns whether it has done so now. It
   * holds the lock meanwhile, so that no second caller goes on without them.
   */
  synchronized boolean read(Path logDirectory, Supplier<@Nullable String> presentRun) {
    Path all = RunFolder.allIn(logDirectory.toAbsolutePath().normalize());
    if (!directoriesRead.add(all) || !Files.isDirectory(all)) {
      return false;
    }
    List<RunFolder> folders;
    try (Stream<Path> paths = Files.list(all)) {
      folders = paths.filter(Files::isDirectory).map(RunFolder::new).toList();
    } catch (IOException e) {
      warnOfUnreadable(all, e);
      return false;
    }
    // After the listing: a folder of the present run is made only once that has an id.
    String present = presentRun.get();
    for (RunFolder folder : folders) {
      try {
        if (folder.run().equals(present)) {
          continue;
        }
        if (isOver(folder)) {
          take(folder, logDirectory);
        } else {
          LOG.warning(
              "Another process still uses %s. Sluice looks for its XA branches at the next start."
                  .formatted(folder.path()));
        }
      } catch (IOException e) {
        warnOfUnreadable(folder.path(), e);
      }
    }
    return true;
  }

  private static void warnOfUnreadable(Path path, IOException e) {
    LOG.log(
        Level.WARNING,
        "Sluice cannot read %s, and leaves the XA branches that it covers to the server's own recovery."
            .formatted(path),
        e);
  }

  private static boolean isOver(RunFolder folder) throws IOException {
    try (FileChannel lock = folder.openLock()) {
      return !isHeldElsewhere(lock);
    }
  }

  private static boolean isHeldElsewhere(FileChannel lock) {
    try {
      return lock.tryLock() == null;
    } catch (IOException | OverlappingFileLockException noLocksOrAnotherCopyIsAsking) {
      return false;
    }
  }

  private void take(RunFolder folder, Path logDirectory) throws IOException {
    List<Path> poolFiles = folder.files(RunFolder.POOL);
    if (poolFiles.isEmpty() && !isRecent(folder)) {
      folder.delete();
      return;
    }
    try {
      if (!folder.has(RunFolder.DECIDED)) {
        decide(folder, TransactionLog.read(logDirectory));
      }
    } catch (IOException e) {
      warnOfUnreadable(logDirectory, e);
    }
    boolean isTested = isTestedVersion && !folder.has(RunFolder.UNTESTED);
    runs.put(folder.run(), readNotes(folder, isTested ? Outcome.ROLLED_BACK : Outcome.UNTESTED));
    for (Path file : poolFiles) {
      pools.put(file, Files.readString(file));
    }
  }

  /** Takes {@code undecided} as the outcome of a transaction that a whole log has no record of. */
  private static Run readNotes(RunFolder folder, Outcome undecided) throws IOException {
    Set<String> commits = numbers(folder, RunFolder.COMMIT);
    Outcome otherwise = Outcome.NOT_SLUICES;
    if (folder.has(RunFolder.DECIDED)) {
      List<String> decided = Files.readAllLines(folder.file(RunFolder.DECIDED));
      commits.addAll(decided);
      otherwise = decided.contains(RunFolder.WHOLE) ? undecided : Outcome.FORGOTTEN;
    }
    return new Run(commits, numbers(folder, RunFolder.LAST_AGENT), otherwise);
  }

  /**
   * Returns what the notes of other instances say of a branch. It does not read their logs, which
   * the server that recovers for them does, and it changes nothing.
   */
  static Outcome outcomeInNotes(List<Path> logDirectories, Xid xid) {
    TransactionId id = TransactionId.of(xid);
    if (id == null) {
      return Outcome.NOT_SLUICES;
    }
    for (Path directory : logDirectories) {
      RunFolder folder = new RunFolder(RunFolder.allIn(directory).resolve(id.run()));
      try {
        if (Files.isDirectory(folder.path())) {
          return isOver(folder)
              ? readNotes(folder, Outcome.NOT_SLUICES).outcomeOf(id)
              : Outcome.RUNNING;
        }
      } catch (IOException e) {
        LOG.log(Level.WARNING, "Sluice cannot read " + folder.path(), e);
        return Outcome.FORGOTTEN;
      }
    }
    return Outcome.NOT_SLUICES;
  }

  /** Returns false also for a run that ended in good order, and so was never decided. */
  private static boolean isRecent(RunFolder folder) throws IOException {
    return folder.has(RunFolder.DECIDED)
        && Files.getLastModifiedTime(folder.path()).toInstant().isAfter(Instant.now().minus(KEPT));
  }

  private static void decide(RunFolder folder, TransactionLog log) throws IOException {
    boolean isWhole =
        log.runs().contains(folder.run())
            || (!folder.has(RunFolder.LOGGED)
                && Files.readString(folder.file(RunFolder.TAIL)).equals(Long.toString(log.tail())));
    String commits = String.join("\n", log.commits().getOrDefault(folder.run(), Set.of()));
    folder.write(RunFolder.DECIDED, (isWhole ? RunFolder.WHOLE : "cut") + "\n" + commits);
  }

  private static Set<String> numbers(RunFolder folder, String ending) throws IOException {
    return folder.files(ending).stream()
        .map(file -> file.getFileName().toString().replace(ending, ""))
        .collect(Collectors.toCollection(HashSet::new));
  }

  boolean isEmpty() {
    return runs.isEmpty();
  }

  Outcome outcomeOf(Xid xid) {
    TransactionId id = TransactionId.of(xid);
    Run run = id == null ? null : runs.get(id.run());
    return id == null || run == null ? Outcome.NOT_SLUICES : run.outcomeOf(id);
  }

  /** Returns the files of the pools that have not yet appeared, and what each says. */
  Map<Path, String> missingPools() {
    Map<Path, String> missing = new HashMap<>(pools);
    missing.values().removeAll(reached);
    return missing;
  }

  void appeared(Settings pool) {
    reached.addAll(RunFolder.descriptionsOf(pool));
  }

  /** Notes that the pool's database has none of these runs' branches left. */
  void cleared(Settings pool) {
    List<String> cleared = RunFolder.descriptionsOf(pool);
    pools.forEach(
        (file, description) -> {
          try {
            if (cleared.contains(description)) {
              Files.deleteIfExists(file);
            }
          } catch (IOException e) {
            LOG.log(Level.FINE, "The next run will look for branches that are not there", e);
          }
        });
  }
}
