package dev.sluice.internal.server.glassfish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.config.Settings;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What Sluice keeps of one run of the server, beside the server's transaction log. Each fact is a
 * file, so that several copies of the adapter can share the folder. None holds a secret.
 */
record RunFolder(Path path) {
  /** Is locked while the run lasts. */
  static final String LOCK = "lock";

  /** Has the log's tail from before the run's first prepare. */
  static final String TAIL = "tail";

  /** Says that the run was on a version of the server whose log Sluice is not tested with. */
  static final String UNTESTED = "untested";

  /** Says that the run has logged a decision. */
  static final String LOGGED = "logged";

  /**
   * Has what the log said of the run after its end: {@link #WHOLE} or not, and then its commits.
   */
  static final String DECIDED = "decided";

  static final String WHOLE = "whole";

  /** Ends a file that describes a pool which may have branches of the run prepared. */
  static final String POOL = ".pool";

  /** Follows the number of a transaction that commits. */
  static final String COMMIT = ".commit";

  /** Follows the number of a transaction whose outcome is its last agent's. */
  static final String LAST_AGENT = ".last-agent";

  static Path allIn(Path logDirectory) {
    return logDirectory.resolve("sluice");
  }

  static String describe(Settings pool) {
    return describe(pool.name(), pool);
  }

  /** Returns what a file may say of that pool. Version 1 named an unnamed pool after its URL. */
  static List<String> descriptionsOf(Settings pool) {
    return List.of(describe(pool), describe(Secrets.label(pool.url()), pool));
  }

  private static String describe(String name, Settings pool) {
    return "'%s' (%s, as %s)"
        .formatted(
            name,
            Secrets.label(pool.url()),
            pool.user().isEmpty() ? "its caller's user" : pool.user());
  }

  String run() {
    return path.getFileName().toString();
  }

  Path file(String name) {
    return path.resolve(name);
  }

  boolean has(String name) {
    return Files.exists(file(name));
  }

  List<Path> files(String ending) throws IOException {
    try (Stream<Path> all = Files.list(path)) {
      return all.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  FileChannel openLock() throws IOException {
    return FileChannel.open(file(LOCK), CREATE, READ, WRITE);
  }

  /** Makes the folder, so that it outlasts a power failure. */
  void create() throws IOException {
    Files.createDirectories(path);
    Path all = Objects.requireNonNull(path.getParent());
    force(all);
    force(Objects.requireNonNull(all.getParent()));
  }

  /** Writes a file whole or not at all, so that it outlasts a power failure. */
  void write(String name, String text) throws IOException {
    Path draft = file(UUID.randomUUID() + ".draft");
    // Unlike a channel, a stream is not closed by an interrupt.
    try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
      out.write(text.getBytes(UTF_8));
      out.getFD().sync();
    }
    Files.move(draft, file(name), StandardCopyOption.ATOMIC_MOVE);
    force();
  }

  /** Makes an empty file, which outlasts the JVM, but a power failure only after {@link #force}. */
  void touch(String name) throws IOException {
    new FileOutputStream(file(name).toFile()).close();
  }

  void force() throws IOException {
    force(path);
  }

  private static void force(Path directory) throws IOException {
    if (File.separatorChar == '\\') {
      // Windows cannot open a directory, and journals its entries by itself.
      return;
    }
    boolean wasInterrupted = false;
    try {
      while (true) {
        wasInterrupted |= Thread.interrupted();
        try (FileChannel channel = FileChannel.open(directory)) {
          channel.force(true);
          return;
        } catch (ClosedByInterruptException e) {
          wasInterrupted = true;
        }
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Deletes first what lets a branch be rolled back, in case it gets no further. */
  void delete() throws IOException {
    Files.deleteIfExists(file(TAIL));
    Files.deleteIfExists(file(DECIDED));
    for (Path file : files("")) {
      Files.deleteIfExists(file);
    }
    Files.deleteIfExists(path);
  }
}
