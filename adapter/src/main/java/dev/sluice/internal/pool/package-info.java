/**
 * Who may have a connection, and which: slots, capacity, idle connections, logins and closes. Each
 * class has one lock of its own, under which it calls nothing slow.
 */
@NullMarked
package dev.sluice.internal.pool;

import org.jspecify.annotations.NullMarked;
