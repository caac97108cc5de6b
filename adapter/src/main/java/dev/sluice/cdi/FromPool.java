package dev.sluice.cdi;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the pool to inject, as a {@link dev.sluice.Database} or a {@link javax.sql.DataSource}.
 *
 * <pre>{@code
 * @Inject @FromPool("java:app/jdbc/bank") Database db;
 * }</pre>
 *
 * <p>The name is looked up at each injection, which throws a {@link dev.sluice.DatabaseException}
 * if it is no Sluice pool's. Where the server shows that beforehand, the deployment fails instead,
 * unless the pool is injected as an {@code Instance}.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD})
public @interface FromPool {
  /** Returns the pool's JNDI name. */
  String value();
}
