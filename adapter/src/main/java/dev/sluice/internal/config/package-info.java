/** The settings, parsed once into an immutable value. */
@NullMarked
package dev.sluice.internal.config;

import org.jspecify.annotations.NullMarked;
