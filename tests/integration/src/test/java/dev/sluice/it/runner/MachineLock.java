package dev.sluice.it.runner;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestTag;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * A read-write lock between the test JVMs. A test that is to run {@link Alone} holds it
 * exclusively, and every other test shares it. Only the thread that runs the tests uses it.
 */
public final class MachineLock implements TestExecutionListener {
  static final String ALONE = "alone";

  /** The byte that a JVM holds while it waits, so that the other cannot overtake it. */
  private static final long QUEUE = 0;

  private static final long MACHINE = 1;

  /** The names of the dynamic tests that run alone, since those cannot have a tag. */
  static final Set<String> ALONE_BY_NAME = ConcurrentHashMap.newKeySet();

  private @Nullable FileChannel file;
  private boolean isAlone;

  @Override
  public void executionStarted(TestIdentifier test) {
    boolean wantsAlone =
        test.isTest()
            && (test.getTags().contains(TestTag.create(ALONE))
                || ALONE_BY_NAME.contains(test.getDisplayName()));
    if (wantsAlone && isAlone) {
      return;
    }
    release();
    try {
      Path path = Path.of(System.getProperty("sluice.target"), "machine.lock");
      file = FileChannel.open(path, CREATE, READ, WRITE);
      try (FileLock ignored = file.lock(QUEUE, 1, false)) {
        file.lock(MACHINE, 1, !wantsAlone);
        isAlone = wantsAlone;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    release();
  }

  private void release() {
    isAlone = false;
    try (FileChannel ignored = file) {
      file = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
