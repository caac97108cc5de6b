package dev.sluice.internal.server;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** The classes of this deployment of the adapter. */
public final class AdapterClasses {
  private static final String SUFFIX = ".class";

  private AdapterClasses() {}

  /**
   * Loads each one, for a server that closes their loader while applications still call them. Else
   * a caller's first failure, or its rollback, would end in a {@link NoClassDefFoundError}.
   */
  public static void loadAll() {
    try {
      Path home =
          Path.of(AdapterClasses.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (Files.isDirectory(home)) {
        loadFrom(home);
      } else {
        try (FileSystem jar = FileSystems.newFileSystem(home)) {
          loadFrom(jar.getPath("/"));
        }
      }
    } catch (IOException | URISyntaxException | RuntimeException e) {
      Logger.getLogger("dev.sluice").log(Level.FINE, "The adapter's classes cannot be listed", e);
    }
  }

  private static void loadFrom(Path root) throws IOException {
    String separator = root.getFileSystem().getSeparator();
    try (Stream<Path> files = Files.walk(root.resolve("dev").resolve("sluice"))) {
      files
          .map(file -> root.relativize(file).toString().replace(separator, "."))
          .filter(name -> name.endsWith(SUFFIX))
          .forEach(name -> load(name.substring(0, name.length() - SUFFIX.length())));
    }
  }

  private static void load(String name) {
    try {
      Class.forName(name, false, AdapterClasses.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError needsWhatThisJvmLacks) {
      // Then nothing uses it.
    }
  }
}
