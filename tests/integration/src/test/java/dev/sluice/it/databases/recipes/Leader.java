package dev.sluice.it.databases.recipes;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

public class Leader {
  private volatile boolean leading;

  public boolean isLeading() {
    return leading;
  }

  /** Competes for the lock until the thread is interrupted, and repeats the step while it leads. */
  public void run(Database db, long key, Duration timeout, Consumer<Conn> step)
      throws InterruptedException {
    String silence = timeout.multipliedBy(3).toMillis() + "ms";
    while (true) {
      try (Conn conn = db.withTimeout(timeout).conn()) {
        conn.exec("select set_config('idle_session_timeout', ?, false)", silence);
        conn.exec("select set_config('idle_in_transaction_session_timeout', ?, false)", silence);
        try {
          leading = conn.queryOne("select pg_try_advisory_lock(?)", boolean.class, key);
          while (leading) {
            step.accept(conn);
            Thread.sleep(500);
            conn.ping(); // The lock lasts as long as the session.
          }
        } finally {
          leading = false;
        }
      } catch (DatabaseException e) {
        Logger.getLogger("shop").log(Level.WARNING, "Not leading", e);
      }
      Thread.sleep(500);
    }
  }
}
