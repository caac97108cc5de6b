package dev.sluice.internal.connection;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.JdbcCall;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The user and password that the database has refused last. Work in the background asks here before
 * it logs in, since a database may lock an account after a few wrong passwords.
 */
final class RefusedLogin {
  /** A password that is being rotated may be wrong for a moment, so one refusal is not final. */
  private static final int TRIES = 4;

  private static final long PAUSE = TimeUnit.SECONDS.toNanos(1);

  private record Refusal(Credentials login, SQLException failure, int count, long at) {}

  private final AtomicReference<@Nullable Refusal> last = new AtomicReference<>();

  void refused(Credentials login, SQLException failure, long now) {
    last.updateAndGet(
        known ->
            new Refusal(
                login,
                failure,
                known != null && known.login.equals(login) ? known.count + 1 : 1,
                now));
  }

  void accepted(Credentials login) {
    last.updateAndGet(known -> known != null && known.login.equals(login) ? null : known);
  }

  /** Throws the last refusal again, unless {@code login} is worth another try. */
  void check(JdbcCall<Credentials> login, long now) throws SQLException {
    Refusal known = last.get();
    if (known != null
        && (known.count >= TRIES || now - known.at < PAUSE)
        && known.login.equals(login.call())) {
      throw known.failure;
    }
  }
}
