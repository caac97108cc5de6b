/** The bank's rules and SQL. */
@NullMarked
package dev.sluice.example.bank;

import org.jspecify.annotations.NullMarked;
