package dev.sluice.internal.runtime;

import dev.sluice.Notice;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.SerialWork;
import dev.sluice.internal.connection.DatabaseDown;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.PoolLogin;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Retires a pool's sessions once the database has accepted another login from its file or class. A
 * busy pool may not log in for hours, so this looks for a new login and tries it.
 */
final class LoginRotation {
  private static final long LOOK_EVERY = TimeUnit.SECONDS.toNanos(1);

  /**
   * A class may call a service that charges for it. It is asked sooner after a denied statement.
   */
  private static final long ASK_CLASS_EVERY = TimeUnit.MINUTES.toNanos(1);

  private final Pool pool;
  private final PoolLogin source;
  private final Supplier<ClassLoader> drivers;
  private final SerialWork looks;

  /** The timer's own. */
  private long lastLook;

  // Only the looks use these.
  private long lastAsked;
  private @Nullable Credentials refused;
  private boolean changesEachTime;

  LoginRotation(Pool pool, Supplier<ClassLoader> drivers) {
    this.pool = pool;
    this.drivers = drivers;
    source = pool.dialer().poolLogin();
    looks = new SerialWork(pool.scheduler());
    lastLook = pool.scheduler().now();
    lastAsked = lastLook;
  }

  /** Runs on the timer. */
  void tick(long now) {
    if (now - lastLook >= LOOK_EVERY
        && !pool.isEmpty()
        && pool.suspension() == Suspension.State.RUNNING) {
      lastLook = now;
      looks.start(() -> look(now));
    }
  }

  private void look(long now) {
    try {
      boolean isInDoubt = source.takeDoubt();
      if (!changesEachTime
          && (source.isFile() || isInDoubt || now - lastAsked >= ASK_CLASS_EVERY)) {
        lastAsked = now;
        Credentials next = source.next(drivers.get());
        // To try a wrong password again and again could lock the account. A denied statement is
        // a reason to do so only where another user might have the right that was denied.
        if (next != null && (!next.equals(refused) || (isInDoubt && source.isAnotherUser(next)))) {
          tryOut(next);
        }
      }
      if (!changesEachTime && source.takeChange()) {
        retire();
      }
    } catch (SQLException unreadable) {
      // The next caller that needs a login hears why.
    }
  }

  private void tryOut(Credentials next) {
    try {
      pool.lifecycle().loginAside(null, drivers.get()).close(pool.connectTimeout());
    } catch (DatabaseDown e) {
      // The next look tries again.
    } catch (SQLException e) {
      if (Dialer.isFull(e)) {
        // The old sessions may be what is in the way.
        source.wasAccepted(next);
      } else if (!next.equals(refused)) {
        refused = next;
        pool.listener()
            .warned(
                "the new login in the %s is refused, so the sessions of the old one stay: %s"
                    .formatted(source.properties(), Failures.root(e).getMessage()),
                null);
      }
    }
  }

  private void retire() {
    // A class that makes a user for each login would have each new session retire the others.
    changesEachTime = source.changesEachTime(drivers.get());
    if (!changesEachTime) {
      pool.evictor().retireAll();
      pool.listener()
          .notice(
              Notice.Kind.LOGIN_CHANGED,
              "the login has changed. The sessions of the old one close as their work ends.",
              null);
    }
  }
}
