package dev.sluice.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.Conn;
import dev.sluice.Database;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.rmi.registry.LocateRegistry;
import java.rmi.registry.Registry;
import java.rmi.server.RMIClientSocketFactory;
import java.rmi.server.RMIServerSocketFactory;
import java.rmi.server.RMISocketFactory;
import java.util.Map;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import javax.management.remote.rmi.RMIJRMPServerImpl;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocketFactory;
import javax.rmi.ssl.SslRMIClientSocketFactory;

/**
 * A JVM with two pools, and JMX on a loopback port that it prints. With a password file and an
 * access file as its arguments, that port wants TLS and a login. Each line of its input makes it
 * borrow a connection, or give that back.
 */
public final class PoolHost {
  static final String ODD_NAME = "caf\u00e9 \"east\", *=1";

  private PoolHost() {}

  public static void main(String[] arguments) throws Exception {
    // The JDK's agent for local clients would otherwise listen on every address.
    RMISocketFactory.setSocketFactory(new Loopback(ServerSocketFactory.getDefault()));
    boolean isGuarded = arguments.length > 0;
    Loopback listener =
        new Loopback(
            isGuarded ? SSLServerSocketFactory.getDefault() : ServerSocketFactory.getDefault());
    RMIClientSocketFactory client = isGuarded ? new SslRMIClientSocketFactory() : null;
    Map<String, ?> login =
        isGuarded
            ? Map.of(
                "jmx.remote.x.password.file",
                arguments[0],
                "jmx.remote.x.access.file",
                arguments[1],
                "jmx.remote.x.password.toHashes",
                "false")
            : Map.of();

    Registry registry = LocateRegistry.createRegistry(0, client, listener);
    RMIJRMPServerImpl jmx = new RMIJRMPServerImpl(0, client, listener, login);
    new RMIConnectorServer(
            new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
            login,
            jmx,
            ManagementFactory.getPlatformMBeanServer())
        .start();
    registry.bind("jmxrmi", jmx.toStub());

    Database shop = Database.open("jdbc:h2:mem:shop", Map.of("name", "shop", "maxOpenConns", "8"));
    shop.ping();
    Database.open("jdbc:h2:mem:odd", Map.of("name", ODD_NAME)).ping();
    Thread.currentThread().setName("clerk\u001b[2J");
    System.out.println("JMX is on port " + listener.port + ".");

    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    while (orders.readLine() != null) {
      try (Conn conn = shop.conn()) {
        conn.exec("select 'private'");
        orders.readLine();
      }
    }
    System.exit(0);
  }

  private static final class Loopback extends RMISocketFactory implements RMIServerSocketFactory {
    private final ServerSocketFactory sockets;
    private volatile int port;

    Loopback(ServerSocketFactory sockets) {
      this.sockets = sockets;
    }

    @Override
    public ServerSocket createServerSocket(int wanted) throws IOException {
      ServerSocket socket = sockets.createServerSocket(wanted, 0, InetAddress.getLoopbackAddress());
      port = socket.getLocalPort();
      return socket;
    }

    @Override
    public Socket createSocket(String host, int to) throws IOException {
      return new Socket(host, to);
    }
  }
}
