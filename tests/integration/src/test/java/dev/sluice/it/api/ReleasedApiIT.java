package dev.sluice.it.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.it.harness.Build;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * By japicmp's rules, a program for any release still compiles against this one, and still links.
 */
class ReleasedApiIT {
  private static final Path BUILT = Build.jarOf(Database.class);

  /** The interfaces that users implement. Any other may gain an abstract method. */
  private static final Set<String> CALLBACKS =
      Set.of("Block", "JdbcWork", "PoolListener", "RowMapper", "TxWork");

  /** Add each release's commit here. */
  @ParameterizedTest
  @ValueSource(strings = {"b1c3751", "5b1f9d8"})
  void nothingBreaksARelease(String commit) throws Exception {
    assertThat(breaks(ReleasedApi.jarOf(commit), BUILT)).isEmpty();
  }

  @Test
  void goingBackToAReleaseWouldBeABreak() throws Exception {
    assertThat(breaks(BUILT, ReleasedApi.jarOf("5b1f9d8")))
        .anyMatch(each -> each.matches("(?s)dev.sluice.Stats: METHOD_REMOVED .*limit.*"));
  }

  private static List<String> breaks(Path older, Path newer) {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
    return new JarArchiveComparator(options)
            .compare(
                new JApiCmpArchive(older.toFile(), "older"),
                new JApiCmpArchive(newer.toFile(), "newer"))
            .stream()
            .filter(
                type ->
                    ReleasedApi.PACKAGES.contains(
                        type.getFullyQualifiedName().replaceFirst("\\.[^.]*$", "")))
            .flatMap(ReleasedApiIT::breaksIn)
            .toList();
  }

  private static Stream<String> breaksIn(JApiClass type) {
    String name = type.getFullyQualifiedName();
    boolean mayGrow = !CALLBACKS.contains(name.substring(name.lastIndexOf('.') + 1));
    return Stream.of(
            List.of(type, type.getSuperclass()),
            type.getInterfaces(),
            type.getConstructors(),
            type.getMethods(),
            type.getFields())
        .<JApiCompatibility>flatMap(List::stream)
        .flatMap(
            part ->
                part.getCompatibilityChanges().stream()
                    .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                    .filter(
                        change ->
                            !mayGrow
                                || change.getType()
                                    != JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE)
                    .map(change -> "%s: %s %s".formatted(name, change.getType(), part)));
  }
}
