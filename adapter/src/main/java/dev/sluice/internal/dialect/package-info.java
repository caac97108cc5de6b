/**
 * What differs between databases, before login and after. The classes here are what JDBC promises,
 * and each database has a folder with its own ways.
 */
@NullMarked
package dev.sluice.internal.dialect;

import org.jspecify.annotations.NullMarked;
