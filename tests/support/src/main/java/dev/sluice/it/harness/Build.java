package dev.sluice.it.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

/** Where the Maven build put things. */
public final class Build {
  private Build() {}

  /** The top of the checkout. */
  public static Path root() {
    return path("sluice.root");
  }

  /** The {@code target} directory of the module whose tests are running. */
  public static Path target() {
    return path("sluice.target");
  }

  /** The version of Sluice that is being built. */
  public static String version() {
    return System.getProperty("sluice.version");
  }

  public static Path rar() {
    return root().resolve("rar-packaging/target/sluice.rar");
  }

  /** The Payara Micro that {@code mvn -Prun} starts. */
  public static Path payaraMicro() {
    return root().resolve("example-ear/run/target/payara-micro.jar");
  }

  /** The jar on the test class path that holds a class. */
  public static Path jarOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * The emptied directory {@code target/it/<fork>/<name>}, which stays after the run for its logs.
   */
  public static Path scratch(String name) {
    Path directory = path("sluice.scratch").resolve(name);
    try {
      try (Stream<Path> old = Files.walk(Files.createDirectories(directory))) {
        old.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
      return Files.createDirectories(directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path path(String property) {
    String value = System.getProperty(property);
    return Path.of(Objects.requireNonNull(value, property + " is not set: run mvn verify"))
        .normalize();
  }
}
