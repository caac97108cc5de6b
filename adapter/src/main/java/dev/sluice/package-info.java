/**
 * The connection model of Go's {@code database/sql} for Jakarta EE. Start at {@link
 * dev.sluice.Database}.
 *
 * <p>Applications implement only {@link dev.sluice.RowMapper}, {@link dev.sluice.TxWork} and {@link
 * dev.sluice.JdbcWork}. The other interfaces are Sluice's to implement, and gain methods in later
 * releases.
 */
@NullMarked
package dev.sluice;

import org.jspecify.annotations.NullMarked;
