package dev.sluice.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The code that the recipes and the README show is the code that other tests run. */
class PagesIT {
  private static final Path TESTS = Build.root().resolve("tests/integration/src/test");
  private static final Path JAVA = TESTS.resolve("java/dev/sluice/it");
  private static final String RECIPES = "docs/recipes.md";

  @Test
  void theRecipesAreTheTestedClasses() throws IOException {
    List<String> tested = codeIn(JAVA.resolve("databases/recipes"));
    tested.addAll(
        codeIn(
            Build.root().resolve("tests/spring-boot/src/test/java/dev/sluice/it/spring/recipe")));

    assertThat(blocks(RECIPES, "java")).isNotEmpty().containsExactlyInAnyOrderElementsOf(tested);
  }

  @Test
  void theirSqlIsTheTestedMigrations() throws IOException {
    assertThat(blocks(RECIPES, "sql"))
        .containsExactlyInAnyOrderElementsOf(codeIn(TESTS.resolve("resources/db/migration")));
  }

  @Test
  void theirPersistenceUnitIsTheTestedOne() throws IOException {
    assertThat(blocks(RECIPES, "xml"))
        .filteredOn(block -> block.startsWith("<persistence-unit"))
        .singleElement()
        .satisfies(
            unit ->
                assertThat(
                        TESTS.resolve("resources/dev/sluice/it/databases/clients/persistence.xml"))
                    .content()
                    .contains(unit.indent(2)));
  }

  @Test
  void theReadmesBeanAndPoolAreTheTestedOnes() throws IOException {
    List<String> blocks = blocks("README.md", "java");

    assertThat(blocks).hasSizeGreaterThan(1);
    String bean = blocks.get(0);
    String pool = blocks.get(1);
    assertThat(pool + bean).isEqualTo(code(JAVA.resolve("quickstart/Accounts.java")));
  }

  /** Returns the page's fenced blocks, without the indent of a list that they stand in. */
  private static List<String> blocks(String page, String language) throws IOException {
    return Pattern.compile("(?ms)^( *)```" + language + "\n(.*?)^ *```$")
        .matcher(Files.readString(Build.root().resolve(page)))
        .results()
        .map(block -> block.group(2).indent(-block.group(1).length()))
        .toList();
  }

  private static List<String> codeIn(Path directory) throws IOException {
    List<String> all = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(each -> !each.endsWith("RecipeChecks.java")).toList()) {
        all.add(code(file));
      }
    }
    return all;
  }

  /** Returns a file without its package and imports. */
  private static String code(Path file) throws IOException {
    return Files.readString(file).replaceAll("(?m)^(package|import) .*\n+", "");
  }
}
