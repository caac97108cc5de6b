/** WildFly. */
@NullMarked
package dev.sluice.internal.server.wildfly;

import org.jspecify.annotations.NullMarked;
