package dev.sluice.it.databases.vendors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Speaks enough of SQL Server's protocol for the real driver. It runs no SQL: it picks the phrases
 * that it knows out of each request, and ends transactions as Microsoft's manual says.
 */
final class ScriptedSqlServer implements AutoCloseable {
  /** What a test's own phrase does. */
  interface Script {
    void run(Session session, TdsReply reply);
  }

  private static final int CALL = 3;
  private static final int LOGIN = 16;
  private static final int GREETING = 18;

  /** The bit of a packet's status that has the server reset the session ahead of the request. */
  private static final int RESET_CONNECTION = 0x08;

  /** The numbers that {@code insert into t values (n)} has committed. */
  final List<Long> stored = new CopyOnWriteArrayList<>();

  /** The text of each request. */
  final List<String> heard = new CopyOnWriteArrayList<>();

  final AtomicInteger logins = new AtomicInteger();

  /** The number of the error that refuses each login, or 0. */
  volatile int loginError;

  private final Map<String, Script> scripts = new ConcurrentHashMap<>();
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  ScriptedSqlServer() throws IOException {
    on("select @@spid", (session, reply) -> reply.row(51L));
    on("set implicit_transactions on", (session, reply) -> session.isImplicit = true);
    on("set implicit_transactions off", (session, reply) -> session.isImplicit = false);
    on("if @@trancount > 0 commit tran", (session, reply) -> session.commit());
    on("if @@trancount > 0 rollback tran", (session, reply) -> session.rollBack());
    on("begin transaction", (session, reply) -> session.begin());
    on("select transaction_isolation_level", (session, reply) -> reply.row(session.isolation));
    on("isolation level read committed", (session, reply) -> session.isolation = 2);
    on("isolation level serializable", (session, reply) -> session.isolation = 4);
    on("set lock_timeout 500", (session, reply) -> session.lockTimeout = 500);
    on("select @@lock_timeout", (session, reply) -> reply.row(session.lockTimeout));
    on("select user_id(), db_id(), @@options", (session, reply) -> reply.row(session.user, 5L, 0L));
    on(
        "end select current_transaction_id()",
        (session, reply) -> {
          session.beginIfImplicit();
          reply.row(session.id);
        });
    on(
        "select current_transaction_id(), xact_state(), @@trancount",
        (session, reply) -> reply.row(session.id, Math.min(1, session.depth), session.depth));
    on(
        "select @@trancount + (@@options & 2)",
        (session, reply) -> reply.row(session.depth + (session.isImplicit ? 2 : 0)));
    threads.execute(this::accept);
  }

  void on(String phrase, Script script) {
    scripts.put(phrase, script);
  }

  String url() {
    return "jdbc:sqlserver://127.0.0.1:%d;encrypt=false".formatted(listener.getLocalPort());
  }

  private void accept() {
    try {
      while (true) {
        Socket socket = listener.accept();
        threads.execute(() -> serve(socket));
      }
    } catch (IOException | RejectedExecutionException closed) {
      // The test is over.
    }
  }

  private void serve(Socket socket) {
    Session session = new Session();
    try (socket) {
      socket.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(socket.getInputStream());
      OutputStream out = socket.getOutputStream();
      while (true) {
        // Each request here fits one packet.
        int type = in.readUnsignedByte();
        if ((in.readUnsignedByte() & RESET_CONNECTION) != 0) {
          session.reset();
        }
        byte[] body = in.readNBytes(in.readUnsignedShort() - 4);
        byte[] answer = session.answer(type, new String(body, ISO_8859_1).replace("\0", ""));
        ByteBuffer packet = ByteBuffer.allocate(8 + answer.length);
        out.write(
            packet
                .putShort((short) 0x0401)
                .putShort((short) packet.capacity())
                .putInt(0x100)
                .put(answer)
                .array());
      }
    } catch (IOException gone) {
      // Its open work goes with it.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }

  /** One connection's transaction and state. */
  final class Session {
    long tenant;
    long user = 1;
    private long isolation = 2;
    private long lockTimeout = -1;
    private final List<Long> open = new ArrayList<>();
    private boolean isImplicit;
    private long depth;
    private long id = 1;

    private byte[] answer(int type, String text) {
      heard.add(text);
      if (type == GREETING) {
        return TdsReply.greeting();
      } else if (type == LOGIN) {
        logins.incrementAndGet();
        return loginError == 0 ? TdsReply.welcome() : TdsReply.refusal(loginError);
      }
      TdsReply reply = new TdsReply(type == CALL);
      String known = scripts.keySet().stream().map(Pattern::quote).collect(joining("|"));
      Pattern phrases = Pattern.compile("insert into t values \\((\\d+)\\)|" + known);
      String plain = text.toLowerCase(Locale.ROOT).replaceAll(" +", " ");
      for (MatchResult each : phrases.matcher(plain).results().toList()) {
        if (each.group(1) == null) {
          scripts.get(each.group()).run(this, reply);
        } else {
          write(Long.parseLong(each.group(1)));
          reply.count(1);
        }
      }
      return reply.end();
    }

    /** The protocol's reset leaves the isolation level, and here an impersonated user too. */
    private void reset() {
      rollBack();
      isImplicit = false;
      tenant = 0;
      lockTimeout = -1;
    }

    void write(long number) {
      beginIfImplicit();
      (depth == 0 ? stored : open).add(number);
    }

    private void beginIfImplicit() {
      if (isImplicit && depth == 0) {
        begin();
      }
    }

    void begin() {
      id += depth++ == 0 ? 1 : 0;
    }

    void commit() {
      if (depth > 0 && --depth == 0) {
        stored.addAll(open);
        rollBack();
      }
    }

    void rollBack() {
      open.clear();
      depth = 0;
      id++;
    }
  }
}
