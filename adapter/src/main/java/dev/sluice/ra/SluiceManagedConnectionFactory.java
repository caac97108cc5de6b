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

/**
 * The factory of one of the server's pools. A server may make a new factory whenever a property
 * changes, and keep the old ones in use. All of them lead to the same {@link ServerPool}.
 */
public final class SluiceManagedConnectionFactory extends PoolSetters
    implements ServerPool.Factory,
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

  /** The server's connection manager of the latest lookup, which knows the pool that it is for. */
  private transient volatile @Nullable ConnectionManager manager;

  /** Has the pool finish what a crash has left. Null until the first lookup. */
  private transient volatile @Nullable Runnable leftovers;

  /** Called by the server. */
  public SluiceManagedConnectionFactory() {}

  /** Returns its pool, which is made at first use, when the server has set every property. */
  ServerPool pool() throws SQLException {
    ServerPool known = pool;
    try {
      if (known == null || known.isSuperseded()) {
        known = findPool(definition());
      }
      known.checkSettings();
      return known;
    } catch (DatabaseException badSetting) {
      throw Failures.jdbc(badSetting);
    }
  }

  private synchronized ServerPool findPool(@Nullable PoolDefinition definition)
      throws SQLException {
    ServerPool known = pool;
    if (known == null || definition != null) {
      known = running().pools().of(this, definition);
      pool = known;
    }
    return known;
  }

  /** For Sluice's own use. */
  @Override
  public void serve(ServerPool own) {
    pool = own;
  }

  /** Returns the server's definition of its pool, if the server shows that. */
  private @Nullable PoolDefinition definition() {
    ServerPool known = pool;
    if (known != null && known.definition() != null) {
      return known.definition();
    }
    ServerProfile server = profile();
    return server == null ? null : server.definitionOf(this, manager);
  }

  private @Nullable ServerProfile profile() {
    SluiceResourceAdapter.Running running = adapter == null ? null : adapter.running();
    return running == null ? null : running.profile();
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
    ServerPool known = pool;
    return known != null && known.pool().suspension() != Suspension.State.RUNNING;
  }

  /** Returns whether the server may have meant this factory's pool by {@code other}. */
  boolean isSamePoolAs(ManagedConnectionFactory other) {
    PoolDefinition own = definition();
    if (own != null && other instanceof SluiceManagedConnectionFactory that) {
      // The server no longer knows a factory that it has replaced before anyone had used it.
      return own.equals(Objects.requireNonNullElse(that.definition(), own));
    }
    return equals(other);
  }

  /** For Sluice's own use. */
  @Override
  public Settings settings(PoolDefinition.@Nullable Contents defined) {
    Map<String, String> properties =
        SettingNames.resolve(defined == null ? typed() : chosen(defined.properties()));
    if (defined != null && defined.isNonTransactional()) {
      if (Settings.asksForXa(properties)) {
        throw new DatabaseException(
            "The pool's transaction support NoTransaction and the Sluice property xa=true contradict each other. Remove one.");
      }
      properties.put("jta", "false");
    }
    ServerProfile server = profile();
    if (server != null && properties.getOrDefault("name", "").isBlank()) {
      properties.put("name", server.nameOf(manager, definition()));
    }
    return Settings.parse(properties);
  }

  @Override
  public Object createConnectionFactory(ConnectionManager manager) {
    this.manager = manager;
    showInJmx();
    finishLeftovers();
    SluiceDatabase database = new SluiceDatabase(this, manager);
    if (adapter != null && Settings.asksForWarmth(typed())) {
      adapter.whenRunning(database::warm);
    }
    return database;
  }

  /**
   * Makes the pool ahead of its first call, where the server will show when it has been deleted.
   */
  private void showInJmx() {
    ServerPool known = pool;
    PoolDefinition definition = known == null || known.definition() == null ? definition() : null;
    try {
      if (definition != null) {
        findPool(definition);
      }
    } catch (SQLException | DatabaseException badSetting) {
      // Its first caller hears of that.
    }
  }

  /** Runs at each lookup, since only the caller's application may have the driver. */
  private void finishLeftovers() {
    ServerProfile server = profile();
    if (leftovers == null && server != null && Settings.asksForXa(typed())) {
      leftovers = server.leftoversOf(() -> pool().lender());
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
    return new DefaultConnectionManager(settings(null), this::standbyAt).database();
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
    try {
      pool().followDefinition();
      return new SluiceManagedConnection(this, subject, request);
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
    boolean isOwn =
        connection.isFrom(pool)
            || (connection.definition() != null && connection.definition().equals(definition()));
    return isOwn && !connection.evictIfStale();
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
