package dev.sluice.it.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles the API of an earlier commit from the repository's history, which takes a few seconds.
 */
final class ReleasedApi {
  static final List<String> PACKAGES = List.of("dev.sluice", "dev.sluice.cdi");

  private ReleasedApi() {}

  static Path jarOf(String commit) throws IOException, InterruptedException {
    Path folder = Build.scratch("api-" + commit);
    Path sources = folder.resolve("sources.zip");
    Process git =
        new ProcessBuilder(
                "git", "archive", "--output=" + sources, commit + ":adapter/src/main/java")
            .directory(Build.root().toFile())
            .redirectErrorStream(true)
            .start();
    String complaint = new String(git.getInputStream().readAllBytes(), UTF_8);
    assertThat(git.waitFor())
        .as("This needs a clone with its whole history. %s", complaint)
        .isZero();

    Path jar = folder.resolve("api.jar");
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    try (FileSystem in = FileSystems.newFileSystem(sources);
        FileSystem out = FileSystems.newFileSystem(jar, Map.of("create", "true"));
        StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8)) {
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of(in.getPath("/")));
      files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(out.getPath("/")));
      StringWriter errors = new StringWriter();
      List<String> options = List.of("-implicit:none", "-proc:none", "-Xprefer:source");
      assertThat(
              javac
                  .getTask(
                      errors,
                      files,
                      null,
                      options,
                      null,
                      files.getJavaFileObjectsFromPaths(apiIn(in)))
                  .call())
          .as("%s", errors)
          .isTrue();
    }
    return jar;
  }

  private static List<Path> apiIn(FileSystem sources) throws IOException {
    try (Stream<Path> files = Files.walk(sources.getPath("/"))) {
      return files
          .filter(Files::isRegularFile)
          .filter(
              file -> PACKAGES.contains(file.getParent().toString().substring(1).replace('/', '.')))
          .toList();
    }
  }
}
