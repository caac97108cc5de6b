package dev.sluice.internal.connection;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.PasswordAuthentication;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pool's own user and password, anew for each login, and notices when they change. No
 * failure tells a secret.
 */
public final class PoolLogin {
  private static final Pattern LINE = Pattern.compile("(?is)(user(?:name)?|password)\\s*=\\s*(.*)");

  private static final String QUOTED = "(?s)[\"'`\\p{Pi}].*[\"'`\\p{Pf}]";

  private final Settings settings;
  private final DriverFinder finder;

  /** Kept once made, so that it can keep a token, unless it is an application's. */
  private volatile @Nullable BiFunction<String, String, ?> provider;

  /** How many logins wait for the provider. */
  private final AtomicInteger asking = new AtomicInteger();

  /** The last that the database has accepted. */
  private final AtomicReference<@Nullable Credentials> accepted = new AtomicReference<>();

  private final AtomicBoolean hasChanged = new AtomicBoolean();
  private final AtomicBoolean isInDoubt = new AtomicBoolean();

  PoolLogin(Settings settings, DriverFinder finder) {
    this.settings = settings;
    this.finder = finder;
  }

  /** Names the properties that it comes from. */
  public String properties() {
    if (!settings.credentialsClass().isEmpty()) {
      return "credentialsClass property";
    } else if (settings.credentialsFile() != null) {
      return "credentialsFile property";
    }
    return "user and "
        + (settings.passwordFile() == null ? "password" : "passwordFile")
        + " properties";
  }

  /**
   * Says what looks like a slip in a login that the database has refused, or returns the empty
   * string. The login is sent as it stands, since each of these can also be meant.
   */
  String oddity(Credentials login) {
    String password = login.password();
    if (login.user().matches(QUOTED) || password.matches(QUOTED)) {
      return "; the user or password is in quotes, which count as part of it";
    } else if (password.matches("(?s)[\\p{Z}\\p{C}].*|.*[\\p{Z}\\p{C}]")) {
      return "; the password begins or ends with white space";
    } else if (password.isEmpty()) {
      return settings.passwordFile() != null ? "; the file is empty" : "; the password is empty";
    } else if (isFile()
        && (login.user() + password).matches("(?is).*(\\p{Cc}|\\s#|password\\s*[=:]).*")) {
      return "; a further line, a comment behind a value or a name before the password counts as part of the value";
    }
    return "";
  }

  // Rotation

  public boolean isFile() {
    return settings.passwordFile() != null || settings.credentialsFile() != null;
  }

  public boolean canChange() {
    return isFile() || !settings.credentialsClass().isEmpty();
  }

  /** A class may give a new token each time, so there only another user is another login. */
  private boolean differ(@Nullable Credentials old, Credentials next) {
    return old != null && !(isFile() ? old.equals(next) : old.user().equals(next.user()));
  }

  /** Returns whether {@code login} has another user than the last accepted one. */
  public boolean isAnotherUser(Credentials login) {
    Credentials last = accepted.get();
    return last != null && !last.user().equals(login.user());
  }

  public void wasAccepted(Credentials login) {
    if (differ(accepted.getAndSet(login), login)) {
      hasChanged.set(true);
    }
  }

  /** Returns whether the database has accepted another login since the last call. */
  public boolean takeChange() {
    return hasChanged.getAndSet(false);
  }

  /** Notes a statement's failure, which may show that its user has lost its rights. */
  public void statementFailed(SQLException failure) {
    if (Failures.hasState(failure, "42") || Failures.hasState(failure, "28")) {
      isInDoubt.set(true);
    }
  }

  /** Returns whether there has been such a failure since the last call. */
  public boolean takeDoubt() {
    return isInDoubt.getAndSet(false);
  }

  /** Returns the login that is now on offer, or null if that is the last accepted one. */
  public @Nullable Credentials next(ClassLoader callers) throws SQLException {
    Credentials now = get(callers);
    return differ(accepted.get(), now) ? now : null;
  }

  /** Returns whether it comes from a class that gives two users in two calls. */
  public boolean changesEachTime(ClassLoader callers) {
    try {
      return !isFile() && differ(get(callers), get(callers));
    } catch (SQLException storeIsDown) {
      return false;
    }
  }

  // Finding it

  boolean waitsForProvider() {
    return asking.get() > 0;
  }

  Credentials get(ClassLoader callers) throws SQLException {
    Path both = settings.credentialsFile();
    Path password = settings.passwordFile();
    if (!settings.credentialsClass().isEmpty()) {
      return ask(provider(callers));
    } else if (both != null) {
      return parse(read(both, "credentialsFile"));
    }
    return new Credentials(
        settings.user(), password == null ? settings.password() : read(password, "passwordFile"));
  }

  @SuppressWarnings("unchecked") // One of other types fails as it is asked.
  private BiFunction<String, String, ?> provider(ClassLoader callers) throws SQLException {
    BiFunction<String, String, ?> known = provider;
    if (known == null) {
      known =
          finder.create("credentialsClass", settings.credentialsClass(), BiFunction.class, callers);
      provider = DriverFinder.belongsToApplication(known.getClass()) ? null : known;
    }
    return known;
  }

  private Credentials ask(BiFunction<String, String, ?> source) throws SQLException {
    Object answer;
    asking.incrementAndGet();
    try {
      answer = source.apply("jdbc:" + Secrets.label(settings.url()), settings.user());
    } catch (RuntimeException e) {
      // Its message may quote a token. Its store may come back, so this is no wrong password.
      SQLException failure =
          new SQLException(
              "the class in the credentialsClass property threw %s."
                  .formatted(e.getClass().getName()),
              "08001");
      failure.setStackTrace(e.getStackTrace());
      throw failure;
    } finally {
      asking.decrementAndGet();
    }
    if (!(answer instanceof PasswordAuthentication login)) {
      throw new SQLException(
          "the class in the credentialsClass property must return a java.net.PasswordAuthentication.",
          "28000");
    }
    return new Credentials(
        Objects.requireNonNullElse(login.getUserName(), settings.user()),
        new String(login.getPassword()));
  }

  private static Credentials parse(String text) throws SQLException {
    Map<Boolean, String> byIsPassword = new HashMap<>();
    for (String line : text.lines().map(String::strip).toList()) {
      Matcher pair = LINE.matcher(line);
      if (!line.isEmpty()
          && !line.startsWith("#")
          && (!pair.matches()
              || byIsPassword.put(pair.group(1).equalsIgnoreCase("password"), pair.group(2))
                  != null)) {
        throw malformed();
      }
    }
    String user = byIsPassword.get(false);
    String password = byIsPassword.get(true);
    if (user == null || password == null) {
      throw malformed();
    }
    return new Credentials(user, password);
  }

  private static SQLException malformed() {
    return new SQLException(
        "the file in the credentialsFile property must have one line user=... and one line password=..., and else only comments that begin with #.",
        "28000");
  }

  private static String read(Path file, String property) throws SQLException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MemoryLimits.SECRET_FILE + 1);
      if (bytes.length > MemoryLimits.SECRET_FILE) {
        throw new IOException(file + " is over " + (MemoryLimits.SECRET_FILE >> 10) + " KB");
      }
      String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.replaceFirst("^\\x{FEFF}", "").strip();
    } catch (IOException e) {
      throw new SQLException(
          "could not read %s, a property that must name a readable UTF-8 file: %s"
              .formatted(property, e),
          "28000",
          e);
    }
  }
}
