package dev.sluice.it.databases.rig;

import dev.sluice.it.harness.Pool;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Where the databases, relays and pools are. The test's JVM and the application server share it
 * through system properties.
 */
public final class Layout {
  /** The password of every pool's user. */
  public static final String PASSWORD = "pool-password";

  /** A user whom no pool logs in as. */
  public static final String GUEST = "guest";

  static final String H2_URL = "jdbc:h2:mem:sluice;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=30000";

  private static final String PREFIX = "sluice.it.";

  private Layout() {}

  /** Records a server and the port for its relay. */
  public static void place(Engine engine, ScratchServer server, int relayPort) {
    System.setProperty(PREFIX + engine + ".directory", server.directory().toString());
    System.setProperty(PREFIX + engine + ".port", Integer.toString(server.port()));
    System.setProperty(PREFIX + engine + ".relay", Integer.toString(relayPort));
  }

  /** Records a directory for files that both JVMs read. */
  public static void placeFiles(Path directory) {
    System.setProperty(PREFIX + "files", directory.toString());
  }

  /** The options that give another JVM this layout. */
  public static String[] jvmOptions() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith(PREFIX))
        .map(name -> "-D" + name + "=" + System.getProperty(name))
        .toArray(String[]::new);
  }

  /** Every pool. All but H2's go through a relay. */
  public static List<Pool> pools() {
    List<Pool> pools = new ArrayList<>();
    for (Engine engine : Engine.values()) {
      for (Purpose purpose : Purpose.values()) {
        pools.add(pool(engine, purpose));
      }
    }
    return pools;
  }

  /** The file that holds the password of the {@link Purpose#ROTATING} pool. */
  public static Path passwordFile(Engine engine) {
    return Path.of(System.getProperty(PREFIX + "files"), engine + ".password");
  }

  /** The query that gives {@code ready} once the {@link Purpose#TUNED} pool's initSql has run. */
  public static String initSetting(Engine engine) {
    return engine.choose("select current_setting('app.mark')", "select @mark", "select @mark");
  }

  /** The server of PostgreSQL or MariaDB. */
  public static ScratchServer server(Engine engine) {
    Path directory = Path.of(System.getProperty(PREFIX + engine + ".directory"));
    int port = Integer.getInteger(PREFIX + engine + ".port");
    return engine == Engine.POSTGRES
        ? new ScratchPostgres(directory, port)
        : new ScratchMariaDb(directory, port);
  }

  static int relayPort(Engine engine) {
    return Integer.getInteger(PREFIX + engine + ".relay");
  }

  private static Pool pool(Engine engine, Purpose purpose) {
    String name = purpose.nameOn(engine);
    String url = engine == Engine.H2 ? H2_URL : server(engine).url(relayPort(engine));
    Pool anonymous = Pool.of(name, url).withMaxSize(purpose.size());
    Pool pool = anonymous.with("user", name).with("password", PASSWORD);
    return switch (purpose) {
      case LOCAL, WIDE, UNTUNED -> pool;
      case XA -> pool.with("xa", "true");
      case TUNED ->
          pool.with("xa", "true")
              .with("connectTimeout", "2s")
              .with("initSql", "set " + engine.choose("app.", "@", "@") + "mark = 'ready'");
      case HASTY -> pool.with("connectTimeout", "2s");
      case ROTATING ->
          anonymous.with("user", name).with("passwordFile", passwordFile(engine).toString());
      case READ_ONLY ->
          engine == Engine.POSTGRES
              ? pool.with("driverProperties", "readOnly=true;readOnlyMode=always")
              : pool;
      case SIGN_ON -> anonymous.withSignOn(name, PASSWORD);
    };
  }
}
