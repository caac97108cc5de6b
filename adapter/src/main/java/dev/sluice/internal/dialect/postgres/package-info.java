/** PostgreSQL, directly or behind PgBouncer. */
@NullMarked
package dev.sluice.internal.dialect.postgres;

import org.jspecify.annotations.NullMarked;
