/** MySQL and MariaDB, through either one's driver. */
@NullMarked
package dev.sluice.internal.dialect.mysql;

import org.jspecify.annotations.NullMarked;
