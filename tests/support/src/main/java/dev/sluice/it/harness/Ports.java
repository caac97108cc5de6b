package dev.sluice.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Ports for test servers. */
public final class Ports {
  /** Keeps the sockets from the garbage collector, which would close them. */
  private static final List<Socket> RESERVED = new ArrayList<>();

  private Ports() {}

  /**
   * Returns a loopback port that nothing listens on, and reserves it for as long as this JVM runs.
   *
   * <p>The reservation is a socket that is bound but does not listen. Linux then gives the port to
   * nobody who asks for any port, but lets a server listen on it if both have {@code SO_REUSEADDR}.
   * So the port is safe while its server starts or restarts.
   */
  public static synchronized int reserve() {
    try {
      Socket socket = new Socket();
      RESERVED.add(socket);
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
