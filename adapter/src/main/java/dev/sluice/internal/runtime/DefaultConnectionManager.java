package dev.sluice.internal.runtime;

import dev.sluice.HandleClosedException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.ServerHandle;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Waiter;
import dev.sluice.internal.sql.AbstractDatabase;
import dev.sluice.internal.sql.Origin;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stands where there is no server. A server's entries are only entries, and here nothing needs
 * them: the pool's own limits are the only ones.
 */
public final class DefaultConnectionManager
    implements ConnectionSource, PoolEngine.Host, Pool.Hints {
  private enum State {
    OPEN,
    /** Handles are still open. */
    CLOSING,
    CLOSED
  }

  private final AtomicReference<State> state = new AtomicReference<>(State.OPEN);
  private final PoolEngine engine;

  /** The pools of the standbys that {@code replicas} gives by URL. They close with this one. */
  private final Map<String, DefaultConnectionManager> standbys = new HashMap<>();

  /** Opens a pool, and one for each standby's URL with the settings that {@code at} gives. */
  public DefaultConnectionManager(Settings settings, Function<String, Settings> at) {
    List<String> urls =
        settings.cluster().replicas().stream().filter(name -> name.startsWith("jdbc:")).toList();
    // All first, since one may be refused.
    Map<String, Settings> theirs = urls.stream().collect(Collectors.toMap(url -> url, at));
    theirs.forEach((url, each) -> standbys.put(url, new DefaultConnectionManager(each, at)));
    engine = new PoolEngine(StandaloneRuntime.acquire(), settings, this, this);
    engine.review();
  }

  public StandaloneDatabase database() {
    return new Standalone();
  }

  private final class Standalone extends AbstractDatabase implements StandaloneDatabase {
    private final Origin.Pooled origin = new Origin.Pooled(DefaultConnectionManager.this);

    @Override
    protected Origin.Pooled origin() {
      return origin;
    }

    @Override
    public void close() {
      if (state.compareAndSet(State.OPEN, State.CLOSING)) {
        standbys.values().forEach(standby -> standby.database().close());
        engine.pool().close();
        finishIfUnused();
      }
    }

    @Override
    public String toString() {
      return "Sluice pool '" + name() + "'";
    }
  }

  private void finishIfUnused() {
    if (engine.pool().isEmpty() && state.compareAndSet(State.CLOSING, State.CLOSED)) {
      engine.pool().dialer().releaseData();
      engine.review();
      StandaloneRuntime.release();
    }
  }

  @Override
  public Lender lender() {
    return engine.lender();
  }

  @Override
  public boolean isTransactional() {
    return false;
  }

  @Override
  public ServerHandle allocate(Waiter waiter, @Nullable Credentials login, Asking how)
      throws SQLException {
    Lender lender = lender();
    if (state.get() != State.OPEN) {
      throw Failures.jdbc(
          new HandleClosedException(
              lender.pool().name().prefix()
                  + "this Database is closed. Open a new one, or keep this one open until its last use."));
    }
    return new ServerHandle.Unmanaged(lender, login);
  }

  @Override
  public boolean bringsPoolsLogin(boolean besideSignOn) {
    return true;
  }

  @Override
  public ConnectionSource standby(String name) throws SQLException {
    ConnectionSource own = standbys.get(name);
    return own != null ? own : StandbyLookup.find(name);
  }

  @Override
  public boolean hasEntries() {
    return state.get() != State.CLOSED;
  }

  @Override
  public boolean makeRoom(int sessions) {
    return state.get() == State.OPEN;
  }

  @Override
  public void tick(long now) {
    if (state.get() == State.CLOSING && engine.pool().isEmpty()) {
      engine.pool().scheduler().execute(this::finishIfUnused);
    }
  }

  @Override
  public String whereDriversGo() {
    return "on the class path";
  }
}
