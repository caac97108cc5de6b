/** SQL Server. */
@NullMarked
package dev.sluice.internal.dialect.sqlserver;

import org.jspecify.annotations.NullMarked;
