/** Logging in, the links that result, and one small class for each database's quirks. */
@NullMarked
package dev.sluice.internal.driver;

import org.jspecify.annotations.NullMarked;
