/** The HTTP interface. */
@NullMarked
package dev.sluice.example.rest;

import org.jspecify.annotations.NullMarked;
