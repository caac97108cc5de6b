package dev.sluice.internal.dialect.h2;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.h2.H2Dialect.Session;
import java.io.IOException;
import java.net.Socket;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How H2's calls are stopped: through the socket if it is remote, or else by its lock timeout. */
final class H2Cancels extends CancelRules {
  private interface SocketCall {
    int on(Socket open) throws IOException;
  }

  private final Dialect dialect;
  private final @Nullable Session embedded;

  /** The driver ignores an abort and a network timeout. Its socket is private, as seen in 2.2. */
  private final @Nullable Socket socket;

  H2Cancels(Dialect dialect, @Nullable Session embedded, @Nullable DriverReflection session)
      throws SQLException {
    super(dialect.connection, "57014");
    this.dialect = dialect;
    this.embedded = embedded;
    socket =
        session != null && session.peek("transferList") instanceof List<?> links
            ? (Socket) DriverReflection.of(links.get(0)).call("getSocket")
            : null;
  }

  /** The cancel stays on the session's cached command; any SET empties that cache. */
  @Override
  public void forgetCancel() throws SQLException {
    dialect.execute(H2Dialect.NO_OP);
  }

  @Override
  public void abort() throws SQLException {
    onSocket(
        open -> {
          open.close();
          return 0;
        });
  }

  @Override
  protected int networkTimeout() throws SQLException {
    return onSocket(Socket::getSoTimeout);
  }

  @Override
  public void setNetworkTimeout(int millis) throws SQLException {
    onSocket(
        open -> {
          open.setSoTimeout(millis);
          return 0;
        });
  }

  private int onSocket(SocketCall call) throws SQLException {
    try {
      return socket == null ? 0 : call.on(socket);
    } catch (IOException e) {
      throw new SQLException(e.toString(), "08006", e);
    }
  }

  /** A wait for a row lock ignores a cancel, and an embedded session has no network to cut. */
  @Override
  public int limitWaits(long nanos) throws SQLException {
    if (embedded == null) {
      return super.limitWaits(nanos);
    }
    int millis = millis(nanos);
    int previous = (Integer) DriverReflection.invoke(embedded.getLockTimeout(), embedded.target());
    if (millis >= previous) {
      return UNCHANGED;
    }
    DriverReflection.invoke(embedded.setLockTimeout(), embedded.target(), millis + 1);
    return previous;
  }

  @Override
  public void restoreWaits(int previous) throws SQLException {
    if (embedded == null) {
      super.restoreWaits(previous);
    } else {
      DriverReflection.invoke(embedded.setLockTimeout(), embedded.target(), previous);
    }
  }
}
