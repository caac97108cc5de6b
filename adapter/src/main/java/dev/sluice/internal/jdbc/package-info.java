/**
 * The guarded connection, statements and result sets: the one path to a link for callers' SQL. Each
 * extends a generated {@code Forwarding} class, and holds only what differs from forwarding.
 */
@NullMarked
package dev.sluice.internal.jdbc;

import org.jspecify.annotations.NullMarked;
