package dev.sluice.it.scratch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/**
 * A network between a driver and a database, both on loopback, that fails on request. Its monitor
 * guards all of its state and is never held over a read or a write.
 */
public final class Relay implements AutoCloseable {
  /** How often {@link #roundTripsOf} runs its work, the first few times only to warm the pool. */
  public static final int RUNS = 12;

  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  /** The length of a driver's last message, on PostgreSQL and MySQL alike. */
  private static final int GOODBYE_BYTES = 5;

  private final ServerSocket listener;
  private int[] targetPorts;
  private int accepted;
  private final Set<Route> routes = new HashSet<>();
  private boolean silent;
  private boolean silenceNext;
  private boolean refuses;
  private @Nullable Trap trap;
  private @Nullable Breakpoint breakpoint;
  private long roundTrips;
  private final Map<Direction, Long> carried = new EnumMap<>(Direction.class);

  /**
   * The length of the longest chain of round trips in which each began after the last had ended.
   */
  private long inTurn;

  private long lastTrafficAt = System.nanoTime();
  private volatile long lagNanos;

  private enum Fault {
    LOSE_REPLY,
    LOSE_REQUEST,
    HOLD_REQUEST
  }

  /** Waits for a request that contains {@code text}. */
  private record Trap(String text, Fault fault) {}

  /** The two halves of a connection. */
  public enum Direction {
    REQUESTS,
    REPLIES
  }

  /** Waits for the relay to have carried {@code total} bytes in one direction. */
  private record Breakpoint(Direction direction, long total, boolean cuts) {}

  /** Listens on a free port and forwards to {@code targetPort}. */
  public Relay(int targetPort) {
    this(0, targetPort);
  }

  /** Listens on {@code port} and forwards to {@code targetPort}. */
  public Relay(int port, int targetPort) {
    targetPorts = new int[] {targetPort};
    try {
      listener = new ServerSocket(port, 200, LOOPBACK);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    spawn(this::accept);
  }

  /** Returns the port for the driver's URL. */
  public int port() {
    return listener.getLocalPort();
  }

  /** Sends new connections to these ports in turn, as a load balancer does. */
  public synchronized void balanceOver(int... ports) {
    targetPorts = ports.clone();
  }

  /** Holds back all traffic, new connections and closes included, until {@link #heal()}. */
  public synchronized void silence() {
    silent = true;
  }

  /** Like {@link #silence()}, for the connections that are open now. */
  public synchronized void forgetConnections() {
    routes.forEach(route -> route.muted = true);
  }

  /** Closes every connection, and each new one at once, until {@link #heal()}. */
  public synchronized void refuse() {
    refuses = true;
    cut();
  }

  /** Like {@link #refuse()}, but the connections that are open now stay. */
  public synchronized void refuseNewConnections() {
    refuses = true;
  }

  /** Returns how many connections are open. */
  public synchronized int connections() {
    return routes.size();
  }

  /** Like {@link #silence()}, for the next new connection alone. */
  public synchronized void silenceNextConnection() {
    silenceNext = true;
  }

  /** Returns whether a connection is caught in {@link #silenceNextConnection()}. */
  public synchronized boolean holdsAConnection() {
    return routes.stream().anyMatch(route -> route.muted);
  }

  /**
   * Delivers the next request that contains {@code text} in any letter case, and cuts its
   * connection when the database answers. The empty text matches any request but a goodbye.
   */
  public synchronized void dropReplyTo(String text) {
    trap = new Trap(text.toLowerCase(Locale.ROOT), Fault.LOSE_REPLY);
  }

  /** Like {@link #dropReplyTo}, but cuts the connection before the database has the request. */
  public synchronized void dropRequest(String text) {
    trap = new Trap(text.toLowerCase(Locale.ROOT), Fault.LOSE_REQUEST);
  }

  /** Like {@link #dropRequest}, but the driver waits for an answer until {@link #heal()}. */
  public synchronized void holdRequest(String text) {
    trap = new Trap(text.toLowerCase(Locale.ROOT), Fault.HOLD_REQUEST);
  }

  /** Carries so many more bytes, and cuts the connection that has the next one. */
  public synchronized void cutAfter(Direction direction, long bytes) {
    breakpoint = new Breakpoint(direction, bytesCarried(direction) + bytes, true);
  }

  /** Like {@link #cutAfter}, but holds that connection's traffic back until {@link #heal()}. */
  public synchronized void stallAfter(Direction direction, long bytes) {
    breakpoint = new Breakpoint(direction, bytesCarried(direction) + bytes, false);
  }

  /** Returns how many bytes have come in that direction, over all connections. */
  public synchronized long bytesCarried(Direction direction) {
    return carried.getOrDefault(direction, 0L);
  }

  /** Returns whether a drop is still waiting for its request, or a cut or stall for its byte. */
  public synchronized boolean dropPending() {
    return trap != null || breakpoint != null;
  }

  /** Holds each reply back for so long, until {@link #heal()}. */
  public void lag(Duration delay) {
    lagNanos = delay.toNanos();
  }

  /** Closes every connection at both ends. */
  public synchronized void cut() {
    Set.copyOf(routes).forEach(Route::close);
  }

  /** Ends every fault. As after a real partition, what was held back now arrives. */
  public synchronized void heal() {
    silent = false;
    silenceNext = false;
    refuses = false;
    trap = null;
    breakpoint = null;
    lagNanos = 0;
    routes.forEach(route -> route.muted = false);
    notifyAll();
  }

  /** Returns how often the database has begun an answer to a request, over all connections. */
  public synchronized long roundTrips() {
    return roundTrips;
  }

  /** Counts as {@link #roundTrips} does, but round trips that overlap count as one. */
  public synchronized long roundTripsInTurn() {
    return inTurn;
  }

  /**
   * Returns the round trips that the caller waits for and then all of them, as in "1, 2". Each is
   * the median over several runs, since a stall or a timer adds one now and then.
   *
   * @param lag holds replies back, so that requests which do not wait for each other count as one
   */
  public String roundTripsOf(Duration lag, Callable<?> work) throws Exception {
    lag(lag);
    long[] waited = new long[9];
    long[] all = new long[waited.length];
    for (int i = waited.length - RUNS; i < waited.length; i++) {
      long inTurnBefore = roundTripsInTurn();
      long allBefore = roundTrips();
      work.call();
      waited[Math.max(0, i)] = roundTripsInTurn() - inTurnBefore;
      Awaitility.await().pollInterval(lag).until(() -> isQuietFor(lag.multipliedBy(3)));
      all[Math.max(0, i)] = roundTrips() - allBefore;
    }
    Arrays.sort(waited);
    Arrays.sort(all);
    return waited[waited.length / 2] + ", " + all[all.length / 2];
  }

  /** Returns whether every request has been answered, and nothing has been sent for so long. */
  public synchronized boolean isQuietFor(Duration time) {
    return routes.stream().noneMatch(route -> route.asked)
        && System.nanoTime() - lastTrafficAt >= time.toNanos();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
    heal();
  }

  private void accept() {
    try {
      while (true) {
        Route route = open(listener.accept());
        spawn(route::carryRequests);
      }
    } catch (IOException closed) {
      // Closing the listener is how the relay ends.
    }
  }

  private synchronized Route open(Socket driver) {
    Route route = new Route(driver, targetPorts[accepted++ % targetPorts.length]);
    route.muted = silenceNext;
    silenceNext = false;
    routes.add(route);
    if (refuses) {
      route.close();
    }
    return route;
  }

  private static void spawn(Runnable work) {
    Thread thread = new Thread(work, "relay");
    thread.setDaemon(true);
    thread.start();
  }

  /** One connection of the driver's, and the relay's own to the database. */
  private final class Route {
    private final Socket driver;
    private final int targetPort;
    private final Socket database = new Socket();
    private boolean muted;
    private boolean asked;
    private boolean losesReply;

    /** What {@link #inTurn} was when the open request came. */
    private long askedAt;

    Route(Socket driver, int targetPort) {
      this.targetPort = targetPort;
      this.driver = driver;
    }

    void carryRequests() {
      try {
        awaitSound();
        database.connect(new InetSocketAddress(LOOPBACK, targetPort));
        spawn(() -> carry(database, driver));
        carry(driver, database);
      } catch (IOException databaseDown) {
        close();
      }
    }

    private void carry(Socket from, Socket to) {
      byte[] bytes = new byte[16 * 1024];
      try {
        to.setTcpNoDelay(true);
        for (int n; (n = from.getInputStream().read(bytes)) >= 0; ) {
          if (from == database) {
            LockSupport.parkNanos(lagNanos);
          }
          awaitSound();
          if (!(from == driver ? passesRequest(bytes, n) : passesReply())) {
            break;
          }
          Direction direction = from == driver ? Direction.REQUESTS : Direction.REPLIES;
          Breakpoint reached;
          int before = n;
          synchronized (Relay.this) {
            long total = carried.merge(direction, (long) n, Long::sum);
            reached = breakpoint;
            if (reached != null && reached.direction() == direction && reached.total() < total) {
              before -= (int) (total - reached.total());
              breakpoint = null;
              muted |= !reached.cuts();
            }
          }
          to.getOutputStream().write(bytes, 0, before);
          if (before < n) {
            if (reached.cuts()) {
              break;
            }
            awaitSound();
            to.getOutputStream().write(bytes, before, n - before);
          }
        }
      } catch (IOException ended) {
        // A reset ends the route just as a close does.
      }
      awaitSound();
      close();
    }

    private boolean passesRequest(byte[] bytes, int length) {
      synchronized (Relay.this) {
        askedAt = asked ? askedAt : inTurn;
        asked = true;
        lastTrafficAt = System.nanoTime();
        if (trap == null
            || length == GOODBYE_BYTES
            || !new String(bytes, 0, length, ISO_8859_1)
                .toLowerCase(Locale.ROOT)
                .contains(trap.text())) {
          return true;
        }
        losesReply = trap.fault() == Fault.LOSE_REPLY;
        muted |= trap.fault() == Fault.HOLD_REQUEST;
        trap = null;
        return losesReply;
      }
    }

    private boolean passesReply() {
      synchronized (Relay.this) {
        if (asked) {
          roundTrips++;
          inTurn = Math.max(inTurn, askedAt + 1);
          asked = false;
        }
        lastTrafficAt = System.nanoTime();
        return !losesReply;
      }
    }

    private void awaitSound() {
      synchronized (Relay.this) {
        try {
          while (silent || muted) {
            Relay.this.wait();
          }
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      }
    }

    void close() {
      synchronized (Relay.this) {
        routes.remove(this);
      }
      try (database) {
        driver.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
