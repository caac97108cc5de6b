package dev.sluice.internal.dialect;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a dialect may use while it readies a new session. One serves all of a pool's logins. */
public final class LoginContext {
  private final String initSql;
  private final Consumer<String> warn;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  /** Whether the proxy in front of the database gives each client a session of its own. */
  public volatile @Nullable Boolean proxyKeepsSessions;

  public LoginContext(String initSql, Consumer<String> warn) {
    this.initSql = initSql;
    this.warn = warn;
  }

  /** Returns the pool's initSql, which may be empty. */
  public String initSql() {
    return initSql;
  }

  /** Logs a warning, unless an earlier login has. */
  public void warnOnce(String message) {
    if (warned.add(message)) {
      warn.accept(message);
    }
  }
}
