package dev.sluice.it.databases.recipes;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

public class Notifications {
  /** Listens until the thread is interrupted. */
  public static void listen(
      Database db, Duration timeout, Runnable catchUp, Consumer<String> receiver)
      throws InterruptedException {
    while (true) {
      try (Conn conn = db.withTimeout(timeout).conn()) {
        conn.exec("listen purchases");
        catchUp.run();
        while (true) {
          for (PGNotification each :
              conn.raw(jdbc -> jdbc.unwrap(PGConnection.class).getNotifications(500))) {
            receiver.accept(each.getParameter());
          }
          conn.ping(); // Without it, a dead network would look like a quiet channel.
        }
      } catch (DatabaseException e) {
        Logger.getLogger("shop").log(Level.WARNING, "Not listening", e);
      }
      Thread.sleep(500);
    }
  }
}
