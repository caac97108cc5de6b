package dev.sluice.schedules;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/**
 * A database that stores names, and notes each misuse of its sessions. Every method is one step of
 * a schedule, so none needs a lock. Where drivers differ it does what is least forgiving: a close
 * commits, and a cancel hits whatever its session is running.
 */
final class MemoryDatabase {
  final List<String> stored = new ArrayList<>();
  final Map<Xid, List<String>> prepared = new HashMap<>();
  final List<String> misuses = new ArrayList<>();
  int open;
  int mostOpen;
  boolean refusesResets;

  Session logIn() {
    mostOpen = Math.max(mostOpen, ++open);
    return new Session();
  }

  final class Session {
    private final List<String> pending = new ArrayList<>();
    private boolean closed;
    private boolean autoCommit = true;
    private boolean lent;
    private boolean running;
    private boolean cancelled;
    private Xid branch;
    private int holdability = ResultSet.HOLD_CURSORS_OVER_COMMIT;

    private void use() throws SQLException {
      if (closed) {
        throw new SQLException("the session is closed", "08003");
      } else if (running) {
        misuses.add("a session was used while a statement ran on it");
      }
    }

    boolean isClosed() {
      return closed;
    }

    void beginRequest() throws SQLException {
      use();
      if (lent) {
        misuses.add("a session was lent to two borrowers at once");
      } else if (!autoCommit || branch != null) {
        misuses.add("a session was lent inside a transaction, with " + pending + " pending");
      } else if (holdability != ResultSet.HOLD_CURSORS_OVER_COMMIT) {
        misuses.add("a session was lent before its reset");
      }
      lent = true;
    }

    void endRequest() throws SQLException {
      use();
      lent = false;
    }

    void beginWrite() throws SQLException {
      use();
      if (!lent) {
        misuses.add("a statement ran on a session that had been returned");
      }
      running = true;
      cancelled = false;
    }

    void endWrite(String name) throws SQLException {
      running = false;
      use();
      if (cancelled) {
        throw new SQLException("the statement was cancelled", "57014");
      }
      (autoCommit && branch == null ? stored : pending).add(name);
    }

    void cancel() {
      cancelled = true;
    }

    int getHoldability() throws SQLException {
      use();
      return holdability;
    }

    void setHoldability(int value) throws SQLException {
      use();
      if (refusesResets) {
        throw new SQLException("the setting cannot be changed", "HY000");
      }
      holdability = value;
    }

    boolean getAutoCommit() throws SQLException {
      use();
      return autoCommit;
    }

    void setAutoCommit(boolean on) throws SQLException {
      use();
      if (on && !autoCommit) {
        end(true);
      }
      autoCommit = on;
    }

    void end(boolean commit) throws SQLException {
      use();
      if (branch != null) {
        throw new SQLException("the session is in an XA branch", "25000");
      }
      settle(commit);
    }

    private void settle(boolean commit) {
      if (commit) {
        stored.addAll(pending);
      }
      pending.clear();
      branch = null;
    }

    void close() {
      if (!closed) {
        settle(branch == null);
        abort();
      }
    }

    void abort() {
      if (!closed) {
        closed = true;
        open--;
      }
    }

    void start(Xid xid) throws SQLException, XAException {
      use();
      if (branch != null) {
        throw new XAException(XAException.XAER_PROTO);
      }
      branch = xid;
    }

    void prepare(Xid xid) throws SQLException, XAException {
      use();
      if (!xid.equals(branch)) {
        throw new XAException(XAException.XAER_NOTA);
      }
      prepared.put(xid, List.copyOf(pending));
      settle(false);
    }

    void finish(Xid xid, boolean commit) throws SQLException, XAException {
      use();
      if (prepared.containsKey(xid)) {
        pending.addAll(prepared.remove(xid));
      } else if (!xid.equals(branch)) {
        throw new XAException(XAException.XAER_NOTA);
      }
      settle(commit);
    }

    Xid[] recover() throws SQLException {
      use();
      return prepared.keySet().toArray(Xid[]::new);
    }
  }
}
