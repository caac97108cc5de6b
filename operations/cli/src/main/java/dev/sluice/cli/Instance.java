package dev.sluice.cli;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.net.MalformedURLException;
import java.util.Locale;
import java.util.Map;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import picocli.CommandLine.TypeConversionException;

/** A JVM that may have pools. */
@SuppressWarnings("BanJNDI") // As any JMX console does, it trusts the JVMs that its user names.
sealed interface Instance {
  /** Returns what tables and messages call it. */
  String name();

  /** Connects to it. The environment has the login and TLS settings for a remote JVM. */
  JMXConnector connect(Map<String, ?> environment) throws IOException;

  /** A process on this machine, which the JDK lets its own user attach to. */
  record Local(long pid) implements Instance {
    @Override
    public String name() {
      return String.valueOf(pid);
    }

    @Override
    public JMXConnector connect(Map<String, ?> environment) throws IOException {
      // Attaching sends SIGQUIT, which would end a process that is no JVM.
      if (!isJvm()) {
        throw new IOException("this user has no JVM with that process id; jcmd -l lists them");
      }
      try {
        VirtualMachine jvm = VirtualMachine.attach(name());
        try {
          return JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()));
        } finally {
          jvm.detach();
        }
      } catch (AttachNotSupportedException e) {
        throw new IOException(e);
      }
    }

    /** The JDK's list lacks a JVM that runs without shared performance data. */
    private boolean isJvm() {
      return ProcessHandle.of(pid)
              .flatMap(process -> process.info().command())
              .filter(command -> command.endsWith("/java"))
              .isPresent()
          || VirtualMachine.list().stream().anyMatch(jvm -> jvm.id().equals(name()));
    }
  }

  /** A JVM that listens for JMX. */
  record Remote(String name, JMXServiceURL url) implements Instance {
    /** Reads {@code host:port} or a JMX service URL. Its errors never quote a possible password. */
    static Remote parse(String typed) {
      String address = typed.strip();
      if (address.contains("@")) {
        throw new TypeConversionException(
            "an address has no login. Use --user and --password-file.");
      }
      try {
        if (address.toLowerCase(Locale.ROOT).startsWith("service:jmx:")) {
          return new Remote(address, new JMXServiceURL(address));
        } else if (address.matches("([\\w.-]+|\\[[\\w:.%]+]):\\d{1,5}")) {
          return new Remote(
              address, new JMXServiceURL("service:jmx:rmi:///jndi/rmi://" + address + "/jmxrmi"));
        }
      } catch (MalformedURLException e) {
        throw new TypeConversionException(e.getMessage());
      }
      throw new TypeConversionException("write host:port, or a URL that begins with service:jmx:");
    }

    @Override
    public JMXConnector connect(Map<String, ?> environment) throws IOException {
      return JMXConnectorFactory.connect(url, environment);
    }
  }
}
