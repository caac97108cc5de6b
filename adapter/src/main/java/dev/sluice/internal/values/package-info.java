/** Turns Java values into a driver's arguments, and its columns into Java values. */
@NullMarked
package dev.sluice.internal.values;

import org.jspecify.annotations.NullMarked;
