package dev.sluice.ra;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.pool.Pool;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.security.PasswordCredential;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Predicate;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Whose login the container gives a borrower.
 *
 * @param subject what the server passed, if anything
 * @param login null where that is only the pool's own passed back
 * @param refusal set if the subject has no credential for the pool
 */
record SignOn(
    @Nullable Subject subject, @Nullable Credentials login, @Nullable SQLException refusal) {
  static final SignOn NONE = new SignOn(null, null, null);

  static SignOn of(
      @Nullable Subject subject, Predicate<ManagedConnectionFactory> isOwn, Pool pool) {
    if (subject == null) {
      return NONE;
    }
    for (PasswordCredential credential : subject.getPrivateCredentials(PasswordCredential.class)) {
      ManagedConnectionFactory owner = credential.getManagedConnectionFactory();
      if (owner == null || isOwn.test(owner)) {
        return new SignOn(subject, login(credential, owner, pool.settings()), null);
      }
    }
    return new SignOn(
        subject,
        null,
        pool.name()
            .failure(
                "the container's subject has no credential for this pool. Map the caller to a database user, or use res-auth Application.",
                "28000"));
  }

  /** The server passes the pool's own login back, as it was when it made {@code owner}. */
  private static @Nullable Credentials login(
      PasswordCredential credential, @Nullable ManagedConnectionFactory owner, Settings settings) {
    Credentials login =
        new Credentials(
            Objects.requireNonNullElse(credential.getUserName(), "").strip(),
            credential.getPassword() == null ? "" : new String(credential.getPassword()));
    boolean isPools =
        owner instanceof SluiceManagedConnectionFactory own
            ? repeats(login, own.getUser(), own.getPassword())
            : repeats(login, settings.user(), settings.password());
    return isPools || login.user().isEmpty() ? null : login;
  }

  private static boolean repeats(
      Credentials login, @Nullable String user, @Nullable String password) {
    return user != null
        && login.user().equals(user.strip())
        && (login.password().isEmpty() || login.password().equals(password));
  }
}
