package dev.sluice.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.internal.server.PoolDefinition;
import dev.sluice.internal.server.ServerProfile;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;

/**
 * Just enough of an application server, over H2 in memory and a clock that tests move. Closing it
 * checks that nothing is still in use, and that stopping the adapter leaves no session behind.
 */
public final class FakeServer implements AutoCloseable {
  private static final AtomicInteger DATABASES = new AtomicInteger();

  private final String url =
      "jdbc:h2:mem:unit" + DATABASES.incrementAndGet() + ";DB_CLOSE_DELAY=-1";
  private final AtomicLong clock = new AtomicLong();
  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final SluiceResourceAdapter adapter = new SluiceResourceAdapter();
  private final List<Database> databases = new ArrayList<>();

  public final FakeTransactions jta = new FakeTransactions();

  /** Each timer that the adapter has asked for. */
  final List<Timer> timers = new CopyOnWriteArrayList<>();

  /** Answers a call on a {@link #stub}. */
  public interface Answer {
    Object to(String method, Object[] args) throws Throwable;
  }

  /** The pools whose definition the server shows, by their first factory. */
  private final Map<Object, Definition> definitions =
      Collections.synchronizedMap(new IdentityHashMap<>());

  /** A pool's definition, which a test changes. */
  static final class Definition implements PoolDefinition {
    volatile ManagedConnectionFactory factory;
    volatile int maxSize;

    @Override
    public ManagedConnectionFactory factory() {
      return factory;
    }

    @Override
    public int maxSize() {
      return maxSize;
    }

    @Override
    public long maxWait() {
      return 0;
    }
  }

  /** Creates one that keeps to the specification. */
  public FakeServer() {
    this(null);
  }

  FakeServer(ServerProfile profile) {
    WorkManager workManager =
        stub(
            WorkManager.class,
            (method, args) -> {
              workers.execute((Work) args[0]);
              return null;
            });

    adapter.start(
        stub(
            BootstrapContext.class,
            (method, args) ->
                switch (method) {
                  case "getWorkManager" -> workManager;
                  case "createTimer" -> newTimer();
                  case "getTransactionSynchronizationRegistry" -> jta;
                  default -> null;
                }),
        clock::get,
        profile != null ? profile : new ShowsDefinitions());
  }

  private final class ShowsDefinitions extends ServerProfile {
    @Override
    public PoolDefinition definitionOf(
        ManagedConnectionFactory factory, ConnectionManager manager) {
      return definitions.get(factory);
    }
  }

  /** Shows the adapter the definition of this factory's pool. */
  Definition define(ManagedConnectionFactory factory, int maxSize) {
    Definition definition = new Definition();
    definition.factory = factory;
    definition.maxSize = maxSize;
    definitions.put(factory, definition);
    return definition;
  }

  /** Gives a pool the new factory that a change of its properties brings. */
  void redefine(Definition definition, ManagedConnectionFactory factory) {
    definitions.put(factory, definition);
    definition.factory = factory;
  }

  private Timer newTimer() {
    Timer timer = new Timer(true);
    timers.add(timer);
    return timer;
  }

  public static <T> T stub(Class<T> type, Answer answer) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) ->
                switch (method.getName()) {
                  case "equals" -> proxy == args[0];
                  case "hashCode" -> System.identityHashCode(proxy);
                  case "toString" -> type.getSimpleName();
                  default -> answer.to(method.getName(), args);
                }));
  }

  /** Returns a factory for this server's H2 database, with {@code name=value} properties on top. */
  public SluiceManagedConnectionFactory factory(String... properties) {
    SluiceManagedConnectionFactory factory = new SluiceManagedConnectionFactory();
    factory.typed().putAll(Map.of("url", url, "user", "sa", "password", "hunter2!"));
    for (String property : properties) {
      String[] parts = property.split("=", 2);
      factory.typed().put(parts[0], parts[1]);
    }
    try {
      factory.setResourceAdapter(adapter);
    } catch (ResourceException e) {
      throw new IllegalStateException(e);
    }
    return factory;
  }

  public Database database(String... properties) {
    return database(factory(properties), new FakePool(jta));
  }

  /** Returns a pool over {@link CuedDriver}. */
  Database cued(FakePool pool, String... properties) {
    SluiceManagedConnectionFactory factory = factory(properties);
    factory.setDriverClass(CuedDriver.class.getName());
    factory.setXaDataSourceClass(CuedDriver.Xa.class.getName());
    return database(factory, pool);
  }

  Database database(SluiceManagedConnectionFactory factory, FakePool pool) {
    Database database = (Database) factory.createConnectionFactory(pool);
    databases.add(database);
    return database;
  }

  public void advance(Duration time) {
    clock.addAndGet(time.toNanos());
  }

  /** Opens a session that Sluice knows nothing of. */
  public Connection outside() throws SQLException {
    return DriverManager.getConnection(url, "sa", "hunter2!");
  }

  /** Returns how many sessions the database itself counts. */
  public int sessions() throws SQLException {
    try (Connection connection = outside();
        Statement statement = connection.createStatement();
        ResultSet count =
            statement.executeQuery("select count(*) - 1 from information_schema.sessions")) {
      count.next();
      return count.getInt(1);
    }
  }

  @Override
  public void close() {
    CuedDriver.forget();
    try {
      await()
          .untilAsserted(
              () ->
                  assertThat(databases)
                      .allSatisfy(database -> assertThat(database.stats().inUse()).isZero()));
    } finally {
      adapter.stop();
      workers.shutdown();
    }
    await().until(this::sessions, count -> count == 0);
  }

  public static org.awaitility.core.ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5));
  }
}
