/** A command line that watches and controls pools through their MXBeans. */
@NullMarked
package dev.sluice.cli;

import org.jspecify.annotations.NullMarked;
