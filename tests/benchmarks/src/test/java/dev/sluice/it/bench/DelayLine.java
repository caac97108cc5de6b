package dev.sluice.it.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * A network on loopback whose round trip takes a fixed time. Each answer is held for that time from
 * its own arrival, so several can be on their way at once, as on a real network.
 */
final class DelayLine implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  /** Linux wakes a sleeping thread about so much late. */
  private static final long TIMER_SLACK = 55_000;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Packet(long due, byte[] bytes) {}

  private final ServerSocket listener = new ServerSocket(0, 200, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool();

  DelayLine(int targetPort, Duration roundTrip) throws IOException {
    spawn(
        () -> {
          while (true) {
            connect(listener.accept(), new Socket(LOOPBACK, targetPort), roundTrip.toNanos());
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  private void connect(Socket client, Socket server, long nanos) throws IOException {
    client.setTcpNoDelay(true);
    server.setTcpNoDelay(true);
    BlockingQueue<Packet> answers = new LinkedBlockingQueue<>();
    spawn(
        () -> {
          try (server) {
            client.getInputStream().transferTo(server.getOutputStream());
          }
        });
    spawn(
        () -> {
          byte[] buffer = new byte[1 << 16];
          try {
            for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
              answers.add(new Packet(System.nanoTime() + nanos, Arrays.copyOf(buffer, length)));
            }
          } finally {
            answers.add(new Packet(0, new byte[0]));
          }
        });
    spawn(
        () -> {
          try (client) {
            for (Packet next = answers.take(); next.bytes.length > 0; next = answers.take()) {
              LockSupport.parkNanos(next.due - TIMER_SLACK - System.nanoTime());
              client.getOutputStream().write(next.bytes);
            }
          }
        });
  }

  private interface Carrier {
    void run() throws IOException, InterruptedException;
  }

  private void spawn(Carrier carrier) {
    threads.execute(
        () -> {
          try {
            carrier.run();
          } catch (IOException | InterruptedException closed) {
            // That is how a connection, or the line, ends.
          }
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
