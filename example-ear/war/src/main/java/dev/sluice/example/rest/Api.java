package dev.sluice.example.rest;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Serves this package's resources under {@code /api}. */
@ApplicationPath("api")
public class Api extends Application {}
