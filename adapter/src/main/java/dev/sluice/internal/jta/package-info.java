/**
 * Two-phase commit: a borrow's XA branch, what the branches of one transaction share, and recovery.
 */
@NullMarked
package dev.sluice.internal.jta;

import org.jspecify.annotations.NullMarked;
