package dev.sluice.internal.pool;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The flight recorder's events. */
final class Events {
  private Events() {}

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
