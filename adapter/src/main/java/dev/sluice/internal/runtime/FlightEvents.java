package dev.sluice.internal.runtime;

import dev.sluice.CloseReason;
import dev.sluice.PoolListener;
import dev.sluice.internal.base.PoolName;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** Writes a pool's waits, logins and closed connections to the JDK's flight recorder. */
public final class FlightEvents implements PoolListener {
  private final PoolName name;

  /** The logins in progress. Each begins and ends on one thread. */
  private final Map<Thread, Login> logins = new ConcurrentHashMap<>();

  public FlightEvents(PoolName name) {
    this.name = name;
  }

  @Override
  public void waitEnded(long nanos, boolean served) {
    Wait event = new Wait();
    event.pool = name.toString();
    event.waited = nanos;
    event.served = served;
    event.commit();
  }

  @Override
  public void loginBegan() {
    Login event = new Login();
    event.begin();
    logins.put(Thread.currentThread(), event);
  }

  @Override
  public void loginEnded(long nanos, boolean succeeded) {
    Login event = Objects.requireNonNull(logins.remove(Thread.currentThread()));
    event.pool = name.toString();
    event.succeeded = succeeded;
    event.commit();
  }

  @Override
  public void closed(CloseReason reason) {
    Retired event = new Retired();
    event.pool = name.toString();
    event.reason = reason.name();
    event.commit();
  }

  @Name("dev.sluice.Wait")
  @Label("Wait for a Connection")
  @Category("Sluice")
  static final class Wait extends Event {
    @Label("Pool")
    String pool = "";

    @Label("Waited")
    @Timespan
    long waited;

    @Label("Got a Connection")
    boolean served;
  }

  @Name("dev.sluice.Login")
  @Label("Login")
  @Category("Sluice")
  @StackTrace(false)
  static final class Login extends Event {
    @Label("Pool")
    String pool = "";

    @Label("Succeeded")
    boolean succeeded;
  }

  @Name("dev.sluice.Retirement")
  @Label("Connection Closed")
  @Category("Sluice")
  @StackTrace(false)
  static final class Retired extends Event {
    @Label("Pool")
    String pool = "";

    @Label("Reason")
    String reason = "";
  }
}
