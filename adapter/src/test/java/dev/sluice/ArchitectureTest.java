package dev.sluice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.Executors;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** From the top down, with the API, which all may use, at the bottom. */
  private static final List<String> LAYERS =
      Stream.of(
              ".cdi",
              ".ra",
              ".internal.server.glassfish",
              ".internal.server.wildfly",
              ".internal.server.liberty",
              ".internal.server",
              ".internal.runtime",
              ".internal.sql",
              ".internal.cluster",
              ".internal.jdbc",
              ".internal.jta",
              ".internal.borrow",
              ".internal.pool",
              ".internal.connection",
              ".internal.dialect.*",
              ".internal.dialect",
              ".internal.values",
              ".internal.sqltext",
              ".internal.config",
              ".internal.base",
              "")
          .map(name -> "dev.sluice" + name)
          .toList();

  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.sluice");

  @Test
  void eachPackageImportsOnlyThoseBelowIt() {
    for (int layer = 1; layer < LAYERS.size(); layer++) {
      noClasses()
          .that()
          .resideInAPackage(LAYERS.get(layer))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(LAYERS.subList(0, layer).toArray(String[]::new))
          .check(CODE);
    }
  }

  @Test
  void thereIsNoOtherPackage() {
    classes().should().resideInAnyPackage(LAYERS.toArray(String[]::new)).check(CODE);
  }

  @Test
  void onlyItsOwnPackageNeedsCdi() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.sluice.cdi")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jakarta.enterprise..", "jakarta.inject..")
        .check(CODE);
  }

  @Test
  void onlyTheConnectionSwitchesTheDriversAutoCommit() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..internal.connection", "..internal.dialect..")
        .should()
        .callMethod(Connection.class, "setAutoCommit", boolean.class)
        .check(CODE);
  }

  @Test
  void onlyTheServerPackagesNameAServer() throws IOException {
    Pattern servers = Pattern.compile("(?i)payara|glassfish|wildfly|jboss|liberty|tomee");
    assertThat(sources())
        .filteredOn(file -> !file.toString().contains("server"))
        .filteredOn(file -> !file.endsWith("ServerProfiles.java"))
        .isNotEmpty()
        .allSatisfy(file -> assertThat(file).content().doesNotContainPattern(servers));
  }

  @Test
  void threadsAndTimersComeFromTheServerWhereThereIsOne() {
    noClasses()
        .that()
        .doNotHaveSimpleName("StandaloneRuntime")
        .should()
        .callConstructorWhere(
            DescribedPredicate.describe(
                "it makes a thread",
                call ->
                    call.getTargetOwner().isAssignableTo(Thread.class)
                        || call.getTargetOwner().isAssignableTo(Timer.class)))
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Executors.class)
        .check(CODE);
  }

  /** Such an update reads the field before its call, and so undoes what another thread writes. */
  @Test
  void noVolatileFlagIsUpdatedWithACompoundAssignment() throws IOException {
    Pattern field = Pattern.compile("volatile boolean (\\w+)");
    for (Path file : sources()) {
      String text = Files.readString(file);
      for (MatchResult flag : field.matcher(text).results().toList()) {
        assertThat(text).as("%s", file).doesNotContainPattern("\\b" + flag.group(1) + "\\s*[|&^]=");
      }
    }
  }

  private static List<Path> sources() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}
