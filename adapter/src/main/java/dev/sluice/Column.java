package dev.sluice;

/**
 * One column of a result.
 *
 * @param label its alias or name, as the driver spells it
 * @param jdbcType its type among {@link java.sql.Types}
 * @param typeName the database's name for its type
 */
public record Column(String label, int jdbcType, String typeName) {}
