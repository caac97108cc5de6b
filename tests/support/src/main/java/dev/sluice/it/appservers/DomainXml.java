package dev.sluice.it.appservers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Confines a new domain's {@code domain.xml} to this machine, before the domain's first start. */
final class DomainXml {
  private static final String JMS_OFF =
      """
      <jms-service type="DISABLED" default-jms-host="default_JMS_host">
        <jms-host name="default_JMS_host" host="127.0.0.1" lazy-init="false"/>
      </jms-service>
      """;

  private DomainXml() {}

  /** Leaves the server and each later instance two listeners, HTTP and admin, both on 127.0.0.1. */
  static void confine(Path file, int httpPort, int adminPort, List<String> jvmOptions)
      throws IOException {
    StringBuilder options = new StringBuilder();
    for (String option : jvmOptions) {
      options.append("<jvm-options>").append(option).append("</jvm-options>");
    }
    String xml =
        Files.readString(file)
            .replace("address=\"0.0.0.0\"", "address=\"127.0.0.1\"")
            .replaceAll("<network-listener (?![^>]*address=)", "$0address=\"127.0.0.1\" ")
            .replace("port=\"8080\"", "port=\"" + httpPort + "\"")
            .replace("port=\"4848\"", "port=\"" + adminPort + "\"")
            .replace("port=\"8181\"", "port=\"8181\" enabled=\"false\"")
            .replace("<iiop-listener ", "<iiop-listener enabled=\"false\" ")
            .replace("<jmx-connector ", "<jmx-connector enabled=\"false\" ")
            // The default of five would hide every larger pool's limit.
            .replace(
                "name=\"http-thread-pool\"",
                "name=\"http-thread-pool\" max-thread-pool-size=\"40\"")
            // The server's own H2 databases would listen on every address.
            .replace(";AUTO_SERVER=TRUE", "")
            // The template of an instance has a broker and an HTTPS listener.
            .replace("<jms-service type=\"EMBEDDED\"", "<jms-service type=\"DISABLED\"")
            .replace("host=\"localhost\" port=\"${JMS_PROVIDER_PORT}\"", "host=\"127.0.0.1\"")
            .replace(
                "port=\"${HTTP_SSL_LISTENER_PORT}\"",
                "port=\"${HTTP_SSL_LISTENER_PORT}\" enabled=\"false\"")
            // Left out, this element defaults to a broker with a listener of its own.
            .replaceFirst("<transaction-service ", JMS_OFF + "$0")
            // Payara alone has the next element, and phones home.
            .replaceAll(
                "<hazelcast-config-specific-configuration",
                "<phone-home-runtime-configuration enabled=\"false\"/>$0 enabled=\"false\"")
            // Among these bundles is a telnet shell.
            .replaceAll("<jvm-options>[^<]*additionalOSGiBundlesToStart[^<]*</jvm-options>", "")
            .replace("<jvm-options>-Xmx512m</jvm-options>", options);
    Files.writeString(file, xml);
  }
}
