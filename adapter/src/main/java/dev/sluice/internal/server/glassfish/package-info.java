/** Payara and GlassFish: their pool definitions, their transaction log, and recovery from it. */
@NullMarked
package dev.sluice.internal.server.glassfish;

import org.jspecify.annotations.NullMarked;
