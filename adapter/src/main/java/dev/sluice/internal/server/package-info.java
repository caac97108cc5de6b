/**
 * Sluice inside an application server: its pool entries, waits and refusals. Each server that
 * differs from a plain reading of the specification has a folder with its profile.
 */
@NullMarked
package dev.sluice.internal.server;

import org.jspecify.annotations.NullMarked;
