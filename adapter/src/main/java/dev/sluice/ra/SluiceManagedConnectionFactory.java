package dev.sluice.ra;

import dev.sluice.DatabaseException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.config.SettingNames;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.pool.Suspension;
import dev.sluice.internal.runtime.DefaultConnectionManager;
import dev.sluice.internal.server.PoolDefinition;
import dev.sluice.internal.server.ServerPool;
import dev.sluice.internal.server.ServerProfile;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.TransactionSupport;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import java.io.PrintWriter;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/** One of the server's pools. All of Sluice's state for that pool hangs on this object. */
@SuppressWarnings("ReferenceEquality") // Two pools may have equal properties.
public final class SluiceManagedConnectionFactory extends PoolSetters
    implements ManagedConnectionFactory,
        ResourceAdapterAssociation,
        TransactionSupport,
        ValidatingManagedConnectionFactory {
  private static final long serialVersionUID = 1L;

  /** Lets a copy made by serialization in this JVM find its way back to the one with the pool. */
  private static final Map<UUID, WeakReference<SluiceManagedConnectionFactory>> BY_ID =
      new ConcurrentHashMap<>();

  /** Tells it apart from equal factories, through serialization too. */
  private final UUID id = UUID.randomUUID();

  private transient @Nullable SluiceResourceAdapter adapter;
  private transient @Nullable PrintWriter logWriter;
  private transient volatile @Nullable ServerPool pool;

  /** The server's definition of its pool, if the server shows that. */
  private transient volatile @Nullable PoolDefinition definition;

  /** A server may make a new factory when a property changes, and keep its old ones in use. */
  private transient volatile @Nullable SluiceManagedConnectionFactory successor;

  /** The pool of the factory that it has replaced, until it has given that its own properties. */
  private transient volatile @Nullable ServerPool predecessor;

  /** Has the pool finish what a crash has left. Null until the first lookup. */
  private transient volatile @Nullable Runnable leftovers;

  /** Called by the server. */
  public SluiceManagedConnectionFactory() {}

  /** Returns the factory that now stands for this one's pool. */
  SluiceManagedConnectionFactory current() {
    SluiceManagedConnectionFactory latest = this;
    for (SluiceManagedConnectionFactory next = successor; next != null; next = next.successor) {
      latest = next;
    }
    return latest;
  }

  boolean isReplaced() {
    return successor != null;
  }

  /** Follows the factory that the server now has for this one's pool, if that is another. */
  private void lookForSuccessor() {
    SluiceManagedConnectionFactory latest = current();
    PoolDefinition known = latest.definition;
    if (known != null
        && known.factory() instanceof SluiceManagedConnectionFactory live
        && live != latest
        && !live.isReplaced()) {
      try {
        live.replace(latest, known);
      } catch (SQLException badSetting) {
        // Its callers hear of that, and the next properties take over instead.
      }
    }
  }

  /** Takes over the pool. Under the lock throughout, so that no caller gets it half changed. */
  private synchronized void replace(SluiceManagedConnectionFactory earlier, PoolDefinition known)
      throws SQLException {
    if (earlier.isReplaced()) {
      return;
    }
    definition = known;
    ServerPool old = earlier.pool != null ? earlier.pool : earlier.predecessor;
    if (old != null) {
      ServerPool own = pool;
      if (own != null && own != old) {
        // It was used before the server showed which pool it serves.
        own.destroyEntries();
      }
      predecessor = old;
      pool = null;
    }
    earlier.successor = this;
    createPool();
  }

  /**
   * Returns whether {@code other} is this factory, its equal, or its pool's under other properties.
   */
  boolean isSamePoolAs(ManagedConnectionFactory other) {
    if (!equals(other) && other instanceof SluiceManagedConnectionFactory that) {
      lookForSuccessor();
      that.lookForSuccessor();
      return current() == that.current();
    }
    return equals(other);
  }

  /** Returns the pool that is in force. One with no entry may have been replaced unseen. */
  ServerPool currentPool() throws SQLException {
    ServerPool known = current().pool;
    if (known == null || !known.hasEntries()) {
      lookForSuccessor();
      return current().pool();
    }
    return known;
  }

  /**
   * Returns its own pool. The settings are parsed at first use, when the server has set them all.
   */
  ServerPool pool() throws SQLException {
    ServerPool known = pool;
    if (known != null) {
      return known;
    }
    // Not under the lock, since it takes other factories' locks.
    running().runtime().lookForSuccessors();
    return createPool();
  }

  private SluiceResourceAdapter.Running running() throws SQLException {
    SluiceResourceAdapter.Running running = adapter == null ? null : adapter.running();
    if (running == null) {
      ServerProfile was = stoppedIn();
      throw Failures.of(
          was != null
              ? "Sluice: " + was.whyStopped()
              : "The Sluice adapter is not running. Deploy sluice.rar, and look the Database up again.",
          "08001",
          null);
    }
    return running;
  }

  /** Returns the server that its adapter ran in, once that has stopped. */
  @Nullable ServerProfile stoppedIn() {
    return adapter == null ? null : adapter.stoppedIn();
  }

  /** Returns whether an operator has suspended its pool. */
  boolean isSuspended() {
    ServerPool known = current().pool;
    return known != null && known.pool().suspension() != Suspension.State.RUNNING;
  }

  /** Returns its own pool, or {@code fallback} if there has been no use for one yet. */
  ServerPool knownPool(ServerPool fallback) {
    return Objects.requireNonNullElse(pool, fallback);
  }

  private synchronized ServerPool createPool() throws SQLException {
    SluiceResourceAdapter.Running running = running();
    try {
      if (pool == null) {
        findDefinition();
        Settings settings = settings();
        ServerPool lasting = predecessor;
        if (lasting != null) {
          lasting.reconfigure(settings);
        } else {
          lasting =
              new ServerPool(
                  running.runtime(),
                  running.profile(),
                  settings,
                  definition,
                  this::lookForSuccessor);
        }
        pool = lasting;
        predecessor = null;
        lasting.review();
      }
      return pool;
    } catch (DatabaseException badSetting) {
      throw Failures.jdbc(badSetting);
    }
  }

  private Settings settings() {
    PoolDefinition known = definition;
    if (known != null) {
      // First, since these are as the admin spelled them, and a driver may mind the letter case.
      SettingNames.check(known.propertyNames());
    }
    Map<String, String> properties = SettingNames.resolve(typed());
    if (known != null && known.keepOutOfTransactions()) {
      if (Settings.asksForXa(properties)) {
        throw new DatabaseException(
            "The pool's transaction support NoTransaction and the Sluice property xa=true contradict each other. Remove one.");
      }
      properties.put("jta", "false");
    }
    return Settings.parse(properties);
  }

  private void findDefinition() {
    SluiceResourceAdapter.Running running = adapter == null ? null : adapter.running();
    if (definition == null && running != null) {
      definition = running.profile().definitionOf(this);
    }
  }

  @Override
  public Object createConnectionFactory(ConnectionManager manager) {
    findDefinition();
    finishLeftovers();
    SluiceDatabase database = new SluiceDatabase(this, manager);
    if (adapter != null && Settings.asksForWarmth(typed())) {
      adapter.whenRunning(database::warm);
    } else if (definition != null) {
      showInJmx();
    }
    return database;
  }

  private void showInJmx() {
    try {
      pool();
    } catch (SQLException badSetting) {
      // Its first caller hears of that.
    }
  }

  /** Runs at each lookup, since only the caller's application may have the driver. */
  private void finishLeftovers() {
    SluiceResourceAdapter.Running running = adapter == null ? null : adapter.running();
    if (leftovers == null && running != null && Settings.asksForXa(typed())) {
      leftovers = running.profile().leftoversOf(() -> currentPool().lender());
    }
    Runnable known = leftovers;
    if (known != null) {
      known.run();
    }
  }

  /** Returns a {@link StandaloneDatabase} with a pool of its own, for the caller to close. */
  @Override
  public Object createConnectionFactory() throws ResourceException {
    try {
      return openStandalone();
    } catch (DatabaseException badSetting) {
      throw new ResourceException(badSetting.getMessage(), badSetting);
    }
  }

  StandaloneDatabase openStandalone() {
    return new DefaultConnectionManager(settings(), this::standbyAt).database();
  }

  private Settings standbyAt(String url) {
    Map<String, String> properties = SettingNames.resolve(typed());
    properties.keySet().removeAll(List.of("name", "replicas"));
    properties.put("url", url);
    return Settings.parse(properties);
  }

  /** Does no I/O for a borrower, since the server holds its pool's lock here. */
  @Override
  public ManagedConnection createManagedConnection(
      @Nullable Subject subject, @Nullable ConnectionRequestInfo request) throws ResourceException {
    lookForSuccessor();
    try {
      return new SluiceManagedConnection(current(), subject, request);
    } catch (SQLException e) {
      throw new ResourceException(e.getMessage(), e);
    }
  }

  /** Takes any of its pool's: connections, not entries, are what must suit a borrower. */
  @Override
  @SuppressWarnings("rawtypes") // The SPI's signature.
  public @Nullable ManagedConnection matchManagedConnections(
      Set offered, @Nullable Subject subject, @Nullable ConnectionRequestInfo request) {
    for (Object candidate : offered) {
      if (candidate instanceof SluiceManagedConnection connection && matches(connection)) {
        return connection;
      }
    }
    return null;
  }

  private boolean matches(SluiceManagedConnection connection) {
    SluiceManagedConnectionFactory maker = connection.factory();
    if (maker != this) {
      lookForSuccessor();
      maker.lookForSuccessor();
    }
    return maker.current() == current() && !connection.evictIfStale();
  }

  @Override
  @SuppressWarnings("rawtypes") // The SPI's signature.
  public Set<ManagedConnection> getInvalidConnections(Set offered) {
    Set<ManagedConnection> invalid = new HashSet<>();
    for (Object candidate : offered) {
      if (candidate instanceof SluiceManagedConnection connection && !connection.isValid()) {
        invalid.add(connection);
      }
    }
    return invalid;
  }

  @Override
  public TransactionSupportLevel getTransactionSupport() {
    if (Settings.asksForNoJta(typed())) {
      return TransactionSupportLevel.NoTransaction;
    }
    return Settings.asksForXa(typed())
        ? TransactionSupportLevel.XATransaction
        : TransactionSupportLevel.LocalTransaction;
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) throws ResourceException {
    if (!(adapter instanceof SluiceResourceAdapter own)) {
      throw new ResourceException("A Sluice pool belongs to the Sluice adapter, not to " + adapter);
    }
    this.adapter = own;
    preferChosenValues();
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  private Object writeReplace() {
    BY_ID.values().removeIf(known -> known.refersTo(null));
    BY_ID.put(id, new WeakReference<>(this));
    return this;
  }

  private Object readResolve() {
    SluiceManagedConnectionFactory original =
        BY_ID.getOrDefault(id, new WeakReference<>(this)).get();
    return original == null ? this : original;
  }

  /** Compares the properties, as the specification asks. Sluice itself goes by identity. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof SluiceManagedConnectionFactory that && typed().equals(that.typed()));
  }

  @Override
  public int hashCode() {
    return Objects.hash(getUrl(), getUser(), getName());
  }

  @Override
  public String toString() {
    ServerPool known = pool;
    return known == null ? "Sluice pool" : "Sluice pool '" + known.pool().name() + "'";
  }
}
