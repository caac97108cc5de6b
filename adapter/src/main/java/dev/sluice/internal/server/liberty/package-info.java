/** Open Liberty. */
@NullMarked
package dev.sluice.internal.server.liberty;

import org.jspecify.annotations.NullMarked;
