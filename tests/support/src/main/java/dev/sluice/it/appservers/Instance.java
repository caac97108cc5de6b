package dev.sluice.it.appservers;

import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Server;
import dev.sluice.it.harness.ServerProcess;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;

/** A running instance of a Payara domain, with HTTP, admin and JMX on free ports of 127.0.0.1. */
public final class Instance implements Server {
  private final Domain domain;
  private final String name;
  private final int httpPort = Ports.reserve();
  private final int jmxPort = Ports.reserve();

  public Instance(Domain domain, String name) {
    this.domain = domain;
    this.name = name;
    domain.asadmin(
        "create-local-instance --checkports=false --systemproperties HTTP_LISTENER_PORT=%d:ASADMIN_LISTENER_PORT=%d:JMX_SYSTEM_CONNECTOR_PORT=%d %s"
            .formatted(httpPort, Ports.reserve(), jmxPort, name));
    domain.asadmin(
        "set configs.config.%s-config.admin-service.jmx-connector.system.enabled=true"
            .formatted(name));
    domain.asadmin("start-local-instance " + name);
  }

  public String jmxAddress() {
    return "127.0.0.1:" + jmxPort;
  }

  /** Returns the instance's directory, which holds {@code logs}. */
  public Path directory() {
    return domain.directory().resolve("../../nodes/localhost-domain1").resolve(name).normalize();
  }

  @Override
  public URI baseUri() {
    return URI.create("http://127.0.0.1:" + httpPort + "/");
  }

  @Override
  public String log() {
    return ServerProcess.read(directory().resolve("logs/server.log"));
  }

  @Override
  public void close() {
    domain.asadmin("stop-local-instance --kill=true " + name);
    // That returns before the process has ended, and a running instance cannot be deleted.
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> domain.attempt("delete-local-instance " + name).succeeded());
  }
}
