package dev.sluice.internal.server.glassfish;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.config.Settings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Writes the {@link RunFolder} of the server's present run. The server's log is what decides, so a
 * two-phase commit waits for no disk here, unless it is a pool's first or has a last agent.
 */
final class ThisRun {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final boolean isTestedVersion;

  /** Null until the first prepare. */
  @GuardedBy("this")
  private @Nullable RunFolder folder;

  @GuardedBy("this")
  private @Nullable FileChannel lock;

  /** The files that this copy of the adapter has written for its pools, by what they say. */
  @GuardedBy("this")
  private final Map<String, Path> pools = new HashMap<>();

  @GuardedBy("this")
  private int unfinished;

  @GuardedBy("this")
  private boolean isStopped;

  /** Only saves making the file again. */
  private volatile boolean hasLogged;

  ThisRun(boolean isTestedVersion) {
    this.isTestedVersion = isTestedVersion;
  }

  /** Holds the lock over the first writes, which every other prepare must wait for anyway. */
  synchronized Coordinator.Notes notes(Path logDirectory, TransactionId id) throws IOException {
    if (isStopped) {
      throw new IOException("The adapter has stopped.");
    } else if (folder == null) {
      RunFolder made = new RunFolder(RunFolder.allIn(logDirectory).resolve(id.run()));
      made.create();
      if (!isTestedVersion) {
        made.write(RunFolder.UNTESTED, "");
      }
      if (!made.has(RunFolder.TAIL)) {
        made.write(RunFolder.TAIL, Long.toString(TransactionLog.tailIn(logDirectory)));
      }
      lock = made.openLock();
      hold(lock);
      folder = made;
    }
    unfinished++;
    return new Notes(folder, id.number());
  }

  private static void hold(FileChannel file) {
    try {
      file.tryLock(0, Long.MAX_VALUE, true);
    } catch (IOException | OverlappingFileLockException e) {
      LOG.log(
          Level.FINE, "Another copy of the adapter has the lock, or the file system has none", e);
    }
  }

  private synchronized void add(RunFolder known, String pool) throws IOException {
    if (!pools.containsKey(pool)) {
      String name = UUID.randomUUID() + RunFolder.POOL;
      known.write(name, pool);
      pools.put(pool, known.file(name));
    }
  }

  private synchronized void oneFinished() {
    unfinished--;
  }

  /** Spares the next run the search for its pools, if they have nothing prepared. */
  synchronized void stop() {
    isStopped = true;
    try (FileChannel ignored = lock) {
      if (unfinished == 0) {
        for (Path pool : pools.values()) {
          Files.deleteIfExists(pool);
        }
      }
    } catch (IOException e) {
      LOG.log(Level.FINE, "The next run will look for branches that are not there", e);
    }
  }

  /** One transaction's files. The server completes it on one thread at a time. */
  private final class Notes implements Coordinator.Notes {
    private final RunFolder files;
    private final String number;
    private volatile boolean hasLastAgent;
    private volatile boolean isCommitting;

    Notes(RunFolder files, String number) {
      this.files = files;
      this.number = number;
    }

    @Override
    public void preparing(Settings pool) throws IOException {
      add(files, RunFolder.describe(pool));
    }

    @Override
    public void lastAgentDecides() throws IOException {
      hasLastAgent = true;
      files.touch(number + RunFolder.LAST_AGENT);
      files.force();
    }

    @Override
    public void lastAgentFailed() {
      remove(RunFolder.LAST_AGENT);
    }

    /** Keeps the decision for a run that finds the server's log cut. */
    @Override
    public void committing() {
      if (!isCommitting) {
        isCommitting = true;
        attempt(
            () -> {
              if (!hasLogged) {
                files.touch(RunFolder.LOGGED);
                hasLogged = true;
              }
              files.touch(number + RunFolder.COMMIT);
            });
      }
    }

    @Override
    public void leftPrepared() {
      attempt(files::force);
    }

    @Override
    public void finished() {
      if (hasLastAgent) {
        remove(RunFolder.LAST_AGENT);
      }
      if (isCommitting) {
        remove(RunFolder.COMMIT);
      }
      oneFinished();
    }

    private void remove(String ending) {
      attempt(() -> Files.deleteIfExists(files.file(number + ending)));
    }
  }

  private interface Write {
    void run() throws IOException;
  }

  /** If one of these fails, a crash may leave a branch to a person, but never ends it wrongly. */
  private static void attempt(Write write) {
    try {
      write.run();
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Sluice cannot write beside the server's transaction log.", e);
    }
  }
}
