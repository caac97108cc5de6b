/** Apache Derby. */
@NullMarked
package dev.sluice.internal.dialect.derby;

import org.jspecify.annotations.NullMarked;
