package dev.sluice;

import java.time.Duration;

/**
 * The four limits of a pool, as last set.
 *
 * @param maxOpenConns 0 where only the server's limit applies
 * @param maxIdleConns 0 keeps none; a smaller {@code maxOpenConns} wins over it
 * @param connMaxIdleTime zero for no limit
 * @param connMaxLifetime zero for no limit
 */
public record Limits(
    int maxOpenConns, int maxIdleConns, Duration connMaxIdleTime, Duration connMaxLifetime) {}
