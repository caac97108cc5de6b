/**
 * One borrow from start to end: its handles, its transaction, and its part in a JTA transaction.
 * All of that is guarded by the borrow's lock.
 */
@NullMarked
package dev.sluice.internal.borrow;

import org.jspecify.annotations.NullMarked;
