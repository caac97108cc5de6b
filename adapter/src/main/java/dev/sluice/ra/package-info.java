/**
 * What the server sees: the adapter, its factories, managed connections, and their local and XA
 * transactions. Applications use {@code dev.sluice} instead.
 */
@NullMarked
package dev.sluice.ra;

import org.jspecify.annotations.NullMarked;
