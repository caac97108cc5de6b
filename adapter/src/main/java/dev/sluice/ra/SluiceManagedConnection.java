package dev.sluice.ra;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.jta.Recovery;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.server.PoolDefinition;
import dev.sluice.internal.server.PoolEntry;
import dev.sluice.internal.server.ServerListeners;
import dev.sluice.internal.server.ServerPool;
import dev.sluice.internal.server.ServerProfile;
import dev.sluice.internal.server.StandIn;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.sql.SQLException;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The server's pool entry. It holds no connection, only a {@link PoolEntry}. */
final class SluiceManagedConnection implements ManagedConnection {
  private final SluiceManagedConnectionFactory factory;
  private final ServerPool server;

  /** Leads to the database of its factory's properties, which the pool may have left since. */
  private final Dialer dialer;

  private final ServerListeners listeners = new ServerListeners(this);
  private final LocalTransaction localTransaction = new LocalTx(this);
  private final XAResource xaResource = new XaAdapter(this);

  /** Null for a ping's or recovery's, which is no part of the pool unless it is lent after all. */
  private volatile @Nullable PoolEntry poolEntry;

  /** Reading a subject is slow, and a server passes the same one again. */
  private SignOn signOn = SignOn.NONE;

  private @Nullable SQLException pingFailure;
  private @Nullable PrintWriter logWriter;

  /** Creates one for the pool, or without a request, for the console's Ping or for recovery. */
  SluiceManagedConnection(
      SluiceManagedConnectionFactory factory,
      @Nullable Subject subject,
      @Nullable ConnectionRequestInfo request)
      throws SQLException, ResourceException {
    this.factory = factory;
    server = factory.pool();
    dialer = server.pool().dialer();
    SQLException refusal = signOn(subject).refusal();
    if (refusal != null && ownLogin(request) == null) {
      throw new jakarta.resource.spi.SecurityException(refusal.getMessage(), refusal);
    } else if (request != null) {
      poolEntry = server.addEntry(listeners);
    } else {
      ping();
    }
  }

  private void ping() throws SQLException {
    try {
      pool()
          .lifecycle()
          .loginAside(signOn.login(), Dialer.callersLoader())
          .close(pool().connectTimeout());
    } catch (SQLException e) {
      if (!pool().settings().xa()) {
        throw e;
      }
      // If recovery fails here, a server may split a transaction. Only Ping goes on to add a
      // listener.
      pingFailure = e;
    }
  }

  @SuppressWarnings("ReferenceEquality") // Two pools may have equal properties.
  boolean isFrom(@Nullable ServerPool pool) {
    return server == pool;
  }

  @Nullable PoolDefinition definition() {
    return server.definition();
  }

  Pool pool() {
    return server.pool();
  }

  ServerProfile profile() {
    return server.profile();
  }

  /** Returns the entry, for one that the server is using. A server may prefill with probes. */
  PoolEntry poolEntry() {
    PoolEntry known = poolEntry;
    return known != null ? known : newPoolEntry();
  }

  private PoolEntry newPoolEntry() {
    PoolEntry added = server.addEntry(listeners);
    poolEntry = added;
    return added;
  }

  @Nullable Enlistment enlistment() {
    PoolEntry known = poolEntry;
    return known == null ? null : known.enlistment();
  }

  Recovery recovery() {
    return new Recovery(server.lender(), dialer, signOn.login(), Dialer.callersLoader());
  }

  @SuppressWarnings("ReferenceEquality") // Comparing subjects is slower than reading one.
  private SignOn signOn(@Nullable Subject subject) {
    SignOn last = signOn;
    if (last.subject() != subject) {
      last = SignOn.of(subject, factory::isSamePoolAs, pool());
      signOn = last;
    }
    return last;
  }

  private static @Nullable Credentials ownLogin(@Nullable ConnectionRequestInfo request) {
    return request instanceof Request asked ? asked.login() : null;
  }

  /** Cannot fail, since a server may then lose the entry. The handle carries any refusal. */
  @Override
  public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request) {
    PoolEntry lent = poolEntry();
    if (!lent.isLive() && !lent.isInUse()) {
      // With matching off, a server may lend what it has destroyed. The entry changes only here:
      // after this, the server's transaction would begin on another than the caller works on.
      lent = newPoolEntry();
    }
    Credentials own = ownLogin(request);
    SignOn containers = own == null ? signOn(subject) : SignOn.NONE;
    return new SluiceConnectionImpl(
        lent, own != null ? own : containers.login(), subject != null, containers.refusal());
  }

  @Override
  public void associateConnection(Object handle) throws ResourceException {
    if (!(handle instanceof SluiceConnection own)) {
      throw new ResourceException(pool().name().prefix() + handle + " is not one of its handles.");
    }
    own.serverHandle().associateWith(poolEntry());
  }

  /**
   * Evicts it if it is left over from before a change of properties: a server may destroy the busy
   * ones, and then put them into the new pool.
   */
  boolean evictIfStale() {
    server.followDefinition();
    PoolEntry known = poolEntry;
    if (known == null || known.isLive() || known.isInUse()) {
      return false;
    }
    known.discard("its properties have changed.");
    return true;
  }

  /** Answers the server's own validation, by having each connection checked as it is next lent. */
  boolean isValid() {
    pool().supply().requireValidation();
    PoolEntry known = poolEntry;
    return known == null || known.isLive();
  }

  @Override
  public void cleanup() {
    PoolEntry known = poolEntry;
    if (known != null) {
      known.cleanup();
    }
  }

  @Override
  public void destroy() {
    PoolEntry known = poolEntry;
    if (known != null) {
      known.destroy();
    }
  }

  @Override
  public void addConnectionEventListener(ConnectionEventListener listener) {
    if (pingFailure != null) {
      throw Failures.api(pool().name().prefix(), pingFailure);
    }
    listeners.add(listener);
  }

  @Override
  public void removeConnectionEventListener(ConnectionEventListener listener) {
    listeners.remove(listener);
  }

  @Override
  public XAResource getXAResource() {
    return xaResource;
  }

  @Override
  public LocalTransaction getLocalTransaction() {
    return localTransaction;
  }

  /** Answers from the settings, since it has no connection to ask. */
  @Override
  public ManagedConnectionMetaData getMetaData() {
    return new ManagedConnectionMetaData() {
      @Override
      public String getEISProductName() {
        return Secrets.label(pool().settings().url());
      }

      @Override
      public String getEISProductVersion() {
        return "";
      }

      @Override
      public int getMaxConnections() {
        return pool().limitsNow().maxOpenConns();
      }

      @Override
      public String getUserName() {
        Credentials login = signOn.login();
        return login == null ? pool().settings().user() : login.user();
      }
    };
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  /** Equals only itself, and its {@link StandIn}. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other == this || StandIn.isFor(other, this);
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  @Override
  public String toString() {
    return pool().name().prefix() + "managed connection " + Integer.toHexString(hashCode());
  }
}
