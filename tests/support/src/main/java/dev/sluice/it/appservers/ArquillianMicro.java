package dev.sluice.it.appservers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Server;
import dev.sluice.it.harness.ServerProcess;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Arquillian's Payara Micro container, with the built RAR and the given pools. Register it in a
 * static field of a test class that has one {@code @Deployment(testable = false)}.
 */
public final class ArquillianMicro extends ArquillianExtension implements Server {
  // Arquillian reads its settings once in a JVM, so every class gets the same port and directory.
  private static final int PORT = Ports.reserve();
  private static final String DIRECTORY = "arquillian";

  private final Collection<Pool> pools;
  private Path logFile;

  public ArquillianMicro(Collection<Pool> pools) {
    this.pools = pools;
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    logFile = Build.scratch(context.getRequiredTestClass().getSimpleName()).resolve("server.log");
    PayaraMicro micro = new PayaraMicro(DIRECTORY, PORT).pools(pools);
    List<String> arguments = new ArrayList<>(micro.arguments());
    arguments.addAll(List.of("--logProperties", micro.write("logging.properties", logging())));
    Map.of(
            "microJar", micro.jar().toString(),
            "cmdOptions", String.join(" ", micro.jvmOptions()),
            "extraMicroOptions", String.join(" ", arguments),
            "randomHttpPort", "false",
            "autoBindHttp", "false",
            "consoleOutput", "false",
            // Otherwise it adds --nocluster, which makes Micro ignore --noHazelcast.
            "clusterEnabled", "true")
        .forEach((name, value) -> System.setProperty("payara." + name, value));
    super.beforeAll(context);
    assertThat(PayaraMicro.failedCommand(log())).as("a failed command in %s", logFile).isEmpty();
    // Arquillian takes the RAR for the deployment, so it misses a WAR that failed.
    assertThat(records("\\[SEVERE].*enterprise\\.system\\.core]"))
        .as("errors in %s", logFile)
        .isEmpty();
  }

  @Override
  public URI baseUri() {
    return URI.create("http://127.0.0.1:" + PORT + "/");
  }

  @Override
  public String log() {
    return ServerProcess.read(logFile);
  }

  /** The records of Sluice's loggers at WARNING or above. */
  public List<String> warningsOfOurs() {
    return records("\\[(WARNING|SEVERE)] \\[[^]]*] \\[dev\\.sluice");
  }

  private List<String> records(String header) {
    return Arrays.stream(log().split("\n(?=\\[\\d{4}-)"))
        .filter(Pattern.compile("^.*" + header).asPredicate())
        .toList();
  }

  /** Does nothing: Arquillian stops the server after the class's last test. */
  @Override
  public void close() {}

  // Arquillian reads the console to see the server start, and keeps it to itself.
  private List<String> logging() {
    String formatter = ".formatter=com.sun.enterprise.server.logging.ODLLogFormatter";
    return List.of(
        "handlers=java.util.logging.ConsoleHandler,java.util.logging.FileHandler",
        "java.util.logging.ConsoleHandler" + formatter,
        "java.util.logging.FileHandler" + formatter,
        "java.util.logging.FileHandler.pattern=" + logFile.toString().replace('\\', '/'),
        ".level=INFO");
  }
}
