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
 * is over, no last agent was deciding, and the log provably still had all of that run's decisions.
 */
final class EarlierRuns {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  /**
   * How long a run is kept once its pools have been seen, in case one was not where it used to be.
   */
  private static final Duration KEPT = Duration.ofDays(30);

  enum Outcome {
    COMMITTED,
    ROLLED_BACK,
    /** Only the last agent's database knows. */
    LAST_AGENTS,
    /** The log was cut before Sluice could read it. */
    FORGOTTEN,
    /** It is the present run's or another server's, or Sluice cannot read its log. */
    NOT_SLUICES
  }

  /** A run's outcomes. {@code otherwise} is that of a transaction with no record. */
  private record Run(Set<String> commits, Set<String> lastAgents, Outcome otherwise) {}

  private final Map<String, Run> runs = new ConcurrentHashMap<>();

  /** The files of the pools that may have branches left, and what each says. */
  private final Map<Path, String> pools = new ConcurrentHashMap<>();

  private final Set<String> reached = ConcurrentHashMap.newKeySet();

  @GuardedBy("this")
  private final Set<Path> directoriesRead = new HashSet<>();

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
        if (!folder.run().equals(present) && isOver(folder)) {
          take(folder, logDirectory);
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
      if (isHeldElsewhere(lock)) {
        LOG.warning(
            "Another process still uses %s. Sluice looks for its XA branches at the next start."
                .formatted(folder.path()));
        return false;
      }
      return true;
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
    Set<String> commits = numbers(folder, RunFolder.COMMIT);
    Outcome otherwise = Outcome.NOT_SLUICES;
    try {
      if (!folder.has(RunFolder.DECIDED)) {
        decide(folder, TransactionLog.read(logDirectory));
      }
      List<String> decided = Files.readAllLines(folder.file(RunFolder.DECIDED));
      commits.addAll(decided);
      otherwise = decided.contains(RunFolder.WHOLE) ? Outcome.ROLLED_BACK : Outcome.FORGOTTEN;
    } catch (IOException e) {
      warnOfUnreadable(logDirectory, e);
    }
    runs.put(folder.run(), new Run(commits, numbers(folder, RunFolder.LAST_AGENT), otherwise));
    for (Path file : poolFiles) {
      pools.put(file, Files.readString(file));
    }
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
    if (id == null || run == null) {
      return Outcome.NOT_SLUICES;
    } else if (run.commits.contains(id.number())) {
      return Outcome.COMMITTED;
    }
    return run.lastAgents.contains(id.number()) ? Outcome.LAST_AGENTS : run.otherwise;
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
