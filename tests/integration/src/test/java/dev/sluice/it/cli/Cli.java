package dev.sluice.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The built command line, run as a script would run it. */
public final class Cli {
  public static final Path JAR = Build.root().resolve("operations/cli/target/sluice-cli.jar");

  private final Process process;
  private final Path out = Files.createTempFile(Build.target(), "cli", ".out");
  private final Path err = Files.createTempFile(Build.target(), "cli", ".err");

  /** How a run has ended. */
  public record Result(int exitCode, String out, String err) {
    /** Fails unless it has that exit code. */
    public Result exits(int expected) {
      assertThat(exitCode).as("the exit code after%n%s%s", out, err).isEqualTo(expected);
      return this;
    }

    /** Returns the objects of one of the two lists in its JSON. */
    public List<JsonObject> json(String list) {
      return Json.createReader(new StringReader(out))
          .readObject()
          .getJsonArray(list)
          .getValuesAs(JsonObject.class);
    }

    /** Returns one attribute of each pool in its JSON. */
    public List<String> each(String attribute) {
      return json("pools").stream()
          .map(pool -> pool.get(attribute).toString().replace("\"", ""))
          .toList();
    }
  }

  /** Starts it with those environment variables, and returns at once. */
  public Cli(Map<String, String> environment, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(jdkTool("java"), "-XX:TieredStopAtLevel=1", "-jar", JAR.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
  }

  public static Result run(String... arguments) throws IOException, InterruptedException {
    return new Cli(Map.of(), arguments).result();
  }

  static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  boolean isRunning() {
    return process.isAlive();
  }

  public Result result() throws IOException, InterruptedException {
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("the command has ended").isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
