/** SQLite. */
@NullMarked
package dev.sluice.internal.dialect.sqlite;

import org.jspecify.annotations.NullMarked;
