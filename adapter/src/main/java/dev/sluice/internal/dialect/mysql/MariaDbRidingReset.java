package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.sqltext.Residue;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends the protocol's reset, and the SET that follows it, right behind a borrow's last command.
 * Each command has an answer of its own, so a failure of the reset is never taken for the
 * command's.
 */
final class MariaDbRidingReset implements RidingReset, MariaDbWire.Interceptor {
  private final MariaDbWire wire;
  private final MySqlReset reset;
  private final Dialect dialect;

  /** The commands that restore each mode. */
  private final Map<Mode, List<Object>> commands = new HashMap<>();

  /** What is to follow the next statement. */
  private List<Object> armed = List.of();

  /** What has been sent, and whose answers are still to be read. */
  private List<Object> due = List.of();

  private boolean succeeded;

  MariaDbRidingReset(MariaDbWire wire, MySqlReset reset) {
    this.wire = wire;
    this.reset = reset;
    dialect = reset.dialect;
  }

  /** A SET that failed ahead of the statement would not stop it. */
  @Override
  public boolean carriesMode() {
    return false;
  }

  @Override
  public void arm(Residue residue, Mode mode, Map<String, String> values) throws SQLException {
    armed = commandsFor(mode);
    succeeded = false;
    wire.intercept(this);
  }

  private List<Object> commandsFor(Mode mode) throws SQLException {
    List<Object> known = commands.get(mode);
    if (known == null) {
      known = new ArrayList<>(List.of(wire.resetCommand));
      for (String sql : reset.restore(mode)) {
        known.add(wire.command(sql));
      }
      commands.put(mode, known);
    }
    return known;
  }

  @Override
  public List<?> execute(Object[] arguments) throws SQLException {
    readDue();
    wire.send(arguments[0]);
    sendArmed();
    boolean isStreaming = false;
    try {
      List<?> results = wire.readResults(arguments);
      isStreaming = wire.mayBeStreaming();
      return results;
    } finally {
      if (!isStreaming) {
        readDue();
      }
    }
  }

  /** Sends the reset behind the command that has just gone. */
  void sendArmed() throws SQLException {
    sendBehind(armed);
    armed = List.of();
  }

  private void sendBehind(List<Object> behind) throws SQLException {
    for (Object command : behind) {
      wire.send(command);
    }
    due = behind;
  }

  @Override
  public void beforeOtherCommand() {
    readDue();
  }

  private void readDue() {
    List<Object> sent = due;
    if (sent.isEmpty()) {
      return;
    }
    due = List.of();
    succeeded = true;
    for (Object command : sent) {
      try {
        wire.readAnswer(command);
        if (command == wire.resetCommand) {
          wire.forgetPrepared();
        }
      } catch (SQLException e) {
        succeeded = false;
        if (dialect.isFatal(e)) {
          // Later answers would go to the wrong commands.
          closeQuietly();
          return;
        }
      }
    }
  }

  private void closeQuietly() {
    try {
      dialect.cancels().sever();
    } catch (SQLException alreadyGone) {
      // Its next use fails either way.
    }
  }

  /** While answers are due it stays in the driver's way, so that no other command takes them. */
  @Override
  public void disarm() {
    armed = List.of();
    if (due.isEmpty()) {
      wire.intercept(null);
    }
  }

  @Override
  public void commit(Residue residue, Mode mode) throws SQLException {
    end("commit", mode);
  }

  /** The reset takes the warning's text with it, and a rollback has only that one. */
  @Override
  public @Nullable String rollBack(Residue residue, Mode mode) throws SQLException {
    return end("rollback", mode) ? MySqlFamily.STAYS_STORED : null;
  }

  /** Returns whether {@code verb} was answered with a warning. */
  private boolean end(String verb, Mode mode) throws SQLException {
    succeeded = false;
    List<Object> behind = commandsFor(mode);
    Object command = wire.command(verb);
    wire.send(command);
    sendBehind(behind);
    try {
      wire.readAnswer(command);
      return wire.hadWarnings();
    } finally {
      readDue();
    }
  }

  @Override
  public boolean isAnswerDue() {
    return !due.isEmpty();
  }

  @Override
  public boolean succeeded() {
    readDue();
    wire.intercept(null);
    return succeeded;
  }
}
