/** Oracle Database. */
@NullMarked
package dev.sluice.internal.dialect.oracle;

import org.jspecify.annotations.NullMarked;
