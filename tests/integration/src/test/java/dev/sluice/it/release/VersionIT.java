package dev.sluice.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.it.cli.Cli;
import dev.sluice.it.harness.Build;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each archive and each page gives the version that is being built. */
class VersionIT {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "adapter/target/sluice-adapter.jar",
        "rar-packaging/target/sluice.rar",
        "operations/opentelemetry/target/sluice-opentelemetry.jar",
        "operations/cli/target/sluice-cli.jar",
        "example-ear/war/target/bank.war",
        "example-ear/ear/target/bank.ear"
      })
  void aManifestHasIt(String archive) throws IOException {
    try (JarFile jar = new JarFile(Build.root().resolve(archive).toFile())) {
      assertThat(jar.getManifest().getMainAttributes().getValue("Implementation-Version"))
          .isEqualTo(Build.version());
    }
  }

  @Test
  void theAdaptersJarHoldsAPomThatCanBeInstalledWithoutItsParent() throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Build.jarOf(Database.class))) {
      assertThat(jar.getPath("META-INF/maven/dev.sluice/sluice-adapter/pom.xml"))
          .content()
          .contains("<version>" + Build.version() + "</version>", "jakarta.resource-api")
          .doesNotContain("<parent>");
    }
  }

  @Test
  void theCommandLinePrintsIt() throws Exception {
    assertThat(Cli.run("--version").exits(0).out())
        .isEqualToIgnoringNewLines("Sluice " + Build.version());
  }

  @Test
  void theChangelogBeginsWithItAndTheReadmeNamesNoOther() throws IOException {
    assertThat(Files.readAllLines(Build.root().resolve("CHANGELOG.md")))
        .filteredOn(line -> line.startsWith("## "))
        .startsWith("## " + Build.version());
    assertThat(
            Pattern.compile(
                    "(?:sluice-\\w+</artifactId>\\s*<version>|dev\\.sluice:sluice-\\w+:)([\\w.-]+)")
                .matcher(Files.readString(Build.root().resolve("README.md")))
                .results()
                .map(found -> found.group(1)))
        .containsOnly(Build.version());
  }
}
