package dev.sluice.it.cli;

import dev.sluice.Database;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.ServerProcess;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.transaction.Transaction;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A running {@link PoolHost}. */
final class Host implements AutoCloseable {
  private static final Pattern READY = Pattern.compile("JMX is on port (\\d+)\\.");

  private final ServerProcess server;

  Host(String name, List<String> jvmOptions, String... arguments) {
    List<String> command = new ArrayList<>(List.of(Cli.jdkTool("java"), "-XX:TieredStopAtLevel=1"));
    command.add("-Djava.rmi.server.hostname=127.0.0.1");
    // Leaves the sockets of the agent for local clients to PoolHost, which binds them to loopback.
    command.add("-Dcom.sun.management.jmxremote.local.only=false");
    command.addAll(jvmOptions);
    command.add("-cp");
    command.add(
        Stream.of(
                PoolHost.class,
                Database.class,
                org.h2.Driver.class,
                ResourceAdapter.class,
                Transaction.class)
            .map(type -> Build.jarOf(type).toString())
            .collect(Collectors.joining(File.pathSeparator)));
    command.add(PoolHost.class.getName());
    command.addAll(List.of(arguments));
    server =
        ServerProcess.launch(new ProcessBuilder(command), Build.scratch(name).resolve("log"), 0)
            .awaitLog(READY);
  }

  String pid() {
    return String.valueOf(server.process().pid());
  }

  String address() {
    return "127.0.0.1:" + READY.matcher(server.log()).results().findFirst().orElseThrow().group(1);
  }

  /** Has it borrow a connection of the pool {@code shop}, until the result is closed. */
  AutoCloseable hold() throws IOException {
    nudge();
    return this::nudge;
  }

  private void nudge() throws IOException {
    OutputStream orders = server.process().getOutputStream();
    orders.write('\n');
    orders.flush();
  }

  @Override
  public void close() {
    server.close();
  }
}
