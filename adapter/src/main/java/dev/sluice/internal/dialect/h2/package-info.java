/** H2, embedded or remote. */
@NullMarked
package dev.sluice.internal.dialect.h2;

import org.jspecify.annotations.NullMarked;
