package dev.sluice.internal.connection;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.dialect.HostList;
import dev.sluice.internal.dialect.LoginRecipe;
import dev.sluice.internal.dialect.Product;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** Logs in. It blocks, so it runs on a worker, where a caller's deadline can abandon it. */
public final class Dialer {
  private static final JdbcAction NOTHING = () -> {};

  /** The SQLState of a login that any database has refused for too many connections. */
  private static final String FULL = "53300";

  /** Logs in at one host. */
  public interface Attempt {
    /** The host may be silent for {@code timeout}, where 0 is no limit. */
    Login at(String url, long timeout) throws SQLException;
  }

  /** Chooses the host of each login. */
  public interface Route {
    Login login(Attempt attempt) throws SQLException;
  }

  private final Settings settings;
  private final PoolName name;
  private final Scheduler scheduler;
  private final DriverFinder finder;
  private final PoolLogin poolLogin;
  private final Product product;
  private final String url;
  private final SharedKnowledge shared;
  private final long connectTimeout;
  private final RefusedLogin refusedLogin = new RefusedLogin();
  private volatile Route route;

  /** Lets an in-memory database go. Null until the first login has seen to that. */
  private final AtomicReference<@Nullable JdbcAction> dataKeeper = new AtomicReference<>();

  /** Kept once found, unless it is an application's, whose class loader it would pin. */
  private volatile @Nullable Driver sharedDriver;

  /** Creates one that says {@code whereDriversGo} if it finds none. */
  public Dialer(
      Settings settings,
      PoolName name,
      Scheduler scheduler,
      Writers writers,
      Consumer<String> warn,
      String whereDriversGo) {
    this.settings = settings;
    this.name = name;
    this.scheduler = scheduler;
    finder = new DriverFinder(whereDriversGo);
    poolLogin = new PoolLogin(settings, finder);
    product = Dialects.at(settings.url());
    url = product.shared(settings.url());
    shared = new SharedKnowledge(settings, scheduler, writers, warn);
    connectTimeout = Durations.nanos(settings.connectTimeout());
    route = attempt -> attempt.at(url, connectTimeout);
  }

  public PoolLogin poolLogin() {
    return poolLogin;
  }

  public HostList hosts() {
    return product.hosts(url, settings.driverProperties());
  }

  public void routeBy(Route chooser) {
    route = chooser;
  }

  /** Returns whether a login's {@code failure} says that the database has too many connections. */
  public static boolean isFull(SQLException failure) {
    return Failures.hasState(failure, FULL);
  }

  public Settings settings() {
    return settings;
  }

  /** Returns where to look for a driver that the adapter does not see. */
  public static ClassLoader callersLoader() {
    return Objects.requireNonNullElse(
        Thread.currentThread().getContextClassLoader(), Dialer.class.getClassLoader());
  }

  /** Returns whether a login's {@code failure} will recur until someone changes something. */
  public static boolean isLasting(SQLException failure) {
    return Failures.root(failure) instanceof DriverFinder.NotFound
        || Stream.of("28", "3D", "42", "0A").anyMatch(state -> Failures.hasState(failure, state));
  }

  /** Throws if the database has kept refusing that login, until a caller or a Ping gets in. */
  public void checkNotRefused(@Nullable Credentials own, ClassLoader callers) throws SQLException {
    refusedLogin.check(() -> own != null ? own : poolLogin.get(callers), scheduler.now());
  }

  /** Returns whether an interrupt is a safe way to cut a login. */
  public boolean mayInterrupt() {
    return product.mayInterrupt(url);
  }

  /**
   * Logs in. No failure tells a secret.
   *
   * @param own a login other than the pool's, or null
   * @param callers the borrower's context class loader
   */
  public Login login(@Nullable Credentials own, ClassLoader callers) throws SQLException {
    return route.login((host, timeout) -> loginAt(host, timeout, own, callers, failure -> {}));
  }

  /**
   * Logs in at one of the {@link #hosts}, whatever the route and the host's role. Returns null if
   * the network or the host fails, and throws if anything else does.
   */
  public @Nullable PhysicalConnection probe(String host, long timeout, ClassLoader callers)
      throws SQLException {
    AtomicBoolean isSilent = new AtomicBoolean();
    try {
      return loginAt(
              HostList.inAnyRole(host),
              timeout,
              null,
              callers,
              failure -> isSilent.set(isSilence(failure)))
          .connection();
    } catch (SQLException e) {
      if (isSilent.get()) {
        return null;
      }
      throw e;
    }
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16);
  }

  private static boolean isSilence(Throwable failure) {
    return causes(failure)
        .anyMatch(
            cause ->
                cause instanceof SocketException
                    || cause instanceof SocketTimeoutException
                    || cause instanceof EOFException
                    || cause instanceof SQLTimeoutException);
  }

  /** A name may not resolve while its host is replaced, as in a container's restart. */
  private boolean isDown(Throwable failure) {
    return isSilence(failure)
        || causes(failure)
            .anyMatch(
                cause ->
                    cause instanceof UnknownHostException
                        || (cause instanceof SQLException refusal && product.isDown(refusal)));
  }

  /** Only {@code onFailure} sees the failure as the driver made it. */
  private Login loginAt(
      String host,
      long timeout,
      @Nullable Credentials own,
      ClassLoader callers,
      Consumer<Throwable> onFailure)
      throws SQLException {
    String prefix = name.prefix();
    Credentials login = new Credentials("", "");
    Thread thread = Thread.currentThread();
    ClassLoader context = thread.getContextClassLoader();
    try {
      login = own != null ? own : poolLogin.get(callers);
      LoginRecipe recipe = new LoginRecipe(product, host, settings, login, own == null, timeout);
      Login opened = open(recipe, own, callers);
      if (own == null) {
        poolLogin.wasAccepted(login);
      }
      refusedLogin.accepted(login);
      return opened;
    } catch (SQLException | RuntimeException | LinkageError e) {
      onFailure.accept(e);
      boolean isFull =
          causes(e).anyMatch(cause -> cause instanceof SQLException each && product.isFull(each));
      SQLException clean =
          new Secrets(settings, login.password())
              .scrub(
                  e instanceof SQLException failure
                      ? failure
                      : new SQLException(e.toString(), "08001", e));
      boolean isWrong =
          Failures.hasState(clean, "28")
              || (e instanceof SQLException drivers && product.isWrongLogin(drivers));
      String state = isWrong && !Failures.hasState(clean, "28") ? "28000" : clean.getSQLState();
      String message =
          "%scould not log in: %s%s"
              .formatted(
                  prefix,
                  clean.getMessage(),
                  isFull ? "" : advice(clean, isWrong, login, own == null));
      SQLException refusal =
          !isFull && !isWrong && isDown(e)
              ? new DatabaseDown(message, state, clean)
              : Failures.of(message, isFull ? FULL : state, clean);
      if (isWrong) {
        refusedLogin.refused(login, refusal, scheduler.now());
      }
      throw refusal;
    } finally {
      thread.setContextClassLoader(context);
    }
  }

  private void keepData(PhysicalConnection first, LoginRecipe recipe) {
    try {
      if (dataKeeper.compareAndSet(null, NOTHING)) {
        JdbcAction release =
            first
                .dialect()
                .keepData(
                    () ->
                        driver(recipe, callersLoader()).connect(recipe.url(), recipe.properties()));
        dataKeeper.set(Objects.requireNonNullElse(release, NOTHING));
      }
    } catch (SQLException e) {
      // Then another user has made the database, and it is theirs to keep.
    }
  }

  public boolean keepsData() {
    return dataKeeper.get() != null && dataKeeper.get() != NOTHING;
  }

  /** Lets an in-memory database go. */
  public void releaseData() {
    JdbcAction release = dataKeeper.getAndSet(NOTHING);
    try {
      if (release != null) {
        release.run();
      }
    } catch (SQLException e) {
      // It stays until the JVM ends.
    }
  }

  private Login open(LoginRecipe recipe, @Nullable Credentials own, ClassLoader callers)
      throws SQLException {
    XAConnection xa = null;
    Connection connection = null;
    try {
      boolean asksDriver =
          !settings.driverProperties().isEmpty()
              && (!settings.xa() || !product.xaDataSourceClass(url).isEmpty());
      recipe.addDriverProperties(asksDriver ? driver(recipe, callers) : null);
      Class<?> driverClass;
      if (settings.xa()) {
        XADataSource source = xaDataSource(callers);
        driverClass = enter(source.getClass());
        xa = recipe.connect(source);
        // Taken once: PostgreSQL rolls back at each further call.
        connection = xa.getConnection();
      } else {
        Driver driver = driver(recipe, callers);
        driverClass = enter(driver.getClass());
        connection = driver.connect(recipe.url(), recipe.properties());
        if (connection == null) {
          throw new SQLException(
              driverClass.getName()
                  + " does not take this URL. Check the url and driverClass properties.",
              "08001");
        }
      }
      PhysicalConnection opened =
          new PhysicalConnection(connection, xa, settings, name, scheduler, shared, own);
      keepData(opened, recipe);
      if (recipe.limitsSocket() && !settings.cluster().deadHostTimeout().isZero()) {
        // The host has answered, and initSql may take longer than it has to do that.
        opened
            .dialect()
            .cancels()
            .setNetworkTimeout((int) Math.min(Integer.MAX_VALUE, connectTimeout / 1_000_000));
      }
      opened.initialize(() -> driver(recipe, callers).connect(recipe.url(), recipe.properties()));
      if (recipe.limitsSocket()) {
        opened.dialect().cancels().setNetworkTimeout(0);
      }
      return new Login(
          opened, this, own, DriverFinder.belongsToApplication(driverClass) ? driverClass : null);
    } catch (SQLException | RuntimeException | LinkageError e) {
      PhysicalConnection.closeQuietly(connection, xa);
      throw e;
    }
  }

  /** A thread that the driver starts would otherwise inherit, and pin, one of our class loaders. */
  private static Class<?> enter(Class<?> driverClass) {
    Thread.currentThread().setContextClassLoader(driverClass.getClassLoader());
    return driverClass;
  }

  private Driver driver(LoginRecipe recipe, ClassLoader callers) throws SQLException {
    Driver driver = sharedDriver;
    if (driver == null) {
      driver = finder.driver(settings.driverClass(), recipe.url(), callers);
      if (!DriverFinder.belongsToApplication(driver.getClass())) {
        sharedDriver = driver;
      }
    }
    return driver;
  }

  private XADataSource xaDataSource(ClassLoader callers) throws SQLException {
    String className =
        settings.xaDataSourceClass().isEmpty()
            ? product.xaDataSourceClass(url)
            : settings.xaDataSourceClass();
    if (className.isEmpty()) {
      throw new SQLException(
          "With xa=true and this url, set xaDataSourceClass to the driver's javax.sql.XADataSource.",
          "08001");
    }
    return finder.create("xaDataSourceClass", className, XADataSource.class, callers);
  }

  /** Says what to look at when a login gets no answer. */
  public String whatHoldsLoginsUp() {
    return poolLogin.waitsForProvider()
        ? "The class in the credentialsClass property has not returned."
        : "Check the url property, the network and the database.";
  }

  private String advice(SQLException failure, boolean isWrong, Credentials login, boolean isPools) {
    if (String.valueOf(failure.getMessage()).contains(" propert")) {
      // It already names what to change.
      return "";
    }
    // With 08004, PostgreSQL's driver says that it has no password, and Derby that it is wrong.
    if (!isWrong
        && !(Failures.hasState(failure, "08004")
            && isPools
            && !poolLogin.oddity(login).isEmpty())) {
      return " (check the url property, and that the database is running)";
    }
    if (!isPools) {
      return " (check the user and password that the caller or the container gave)";
    }
    return " (check the %s%s)".formatted(poolLogin.properties(), poolLogin.oddity(login));
  }
}
