/** The API's handles and row mapping, built on the guarded JDBC layer. */
@NullMarked
package dev.sluice.internal.sql;

import org.jspecify.annotations.NullMarked;
