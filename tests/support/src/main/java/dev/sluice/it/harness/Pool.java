package dev.sluice.it.harness;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A Sluice pool that checks need, in terms that each server's set-up can translate.
 *
 * @param name unique in a server; also Sluice's {@code name} property
 * @param maxSize the server's maximum pool size
 * @param serverWait how long the server lets a caller wait
 * @param idleTimeout the server's idle timeout
 * @param properties the adapter's settings
 * @param signOn the login that the container passes to the adapter
 * @param transactional false for the server's own {@code NoTransaction}
 */
public record Pool(
    String name,
    int maxSize,
    Duration serverWait,
    Duration idleTimeout,
    Map<String, String> properties,
    Optional<SignOn> signOn,
    boolean transactional) {

  /** A container-managed login. */
  public record SignOn(String user, String password) {}

  /** A pool of 8 whose server wait and idle timeout are too long for a check to meet by chance. */
  public static Pool of(String name, String url) {
    return new Pool(
            name, 8, Duration.ofSeconds(60), Duration.ofHours(1), Map.of(), Optional.empty(), true)
        .with("name", name)
        .with("url", url);
  }

  /** A pool on an in-memory H2 database of its own. */
  public static Pool h2(String name) {
    return of(name, "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1")
        .with("user", "sa")
        .with("password", "h2-secret");
  }

  /** The global name of the resource, and the name of the WAR's reference to it. */
  public String jndiName() {
    return "jdbc/" + name;
  }

  public Pool with(String property, String value) {
    return withProperties(all -> all.put(property, value));
  }

  public Pool without(String property) {
    return withProperties(all -> all.remove(property));
  }

  private Pool withProperties(Consumer<Map<String, String>> change) {
    Map<String, String> changed = new TreeMap<>(properties);
    change.accept(changed);
    return new Pool(
        name,
        maxSize,
        serverWait,
        idleTimeout,
        Collections.unmodifiableMap(changed),
        signOn,
        transactional);
  }

  public Pool withMaxSize(int size) {
    return new Pool(name, size, serverWait, idleTimeout, properties, signOn, transactional);
  }

  public Pool withServerWait(Duration wait) {
    return new Pool(name, maxSize, wait, idleTimeout, properties, signOn, transactional);
  }

  public Pool withIdleTimeout(Duration timeout) {
    return new Pool(name, maxSize, serverWait, timeout, properties, signOn, transactional);
  }

  public Pool withSignOn(String user, String password) {
    return new Pool(
        name,
        maxSize,
        serverWait,
        idleTimeout,
        properties,
        Optional.of(new SignOn(user, password)),
        transactional);
  }

  public Pool withNoTransaction() {
    return new Pool(name, maxSize, serverWait, idleTimeout, properties, signOn, false);
  }

  /** For a pool with a sign-on, the name of a second reference, which is application-managed. */
  public String applicationManaged() {
    return name + "-own";
  }
}
