package dev.sluice.ra;

import dev.sluice.internal.config.SettingNames;
import dev.sluice.internal.config.Settings;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The properties of a pool, kept as typed. The generated {@code PoolSetters} has their setters. */
public abstract class PoolProperties implements Serializable {
  private static final long serialVersionUID = 1L;

  /** By the names that {@code Setting} gives them. */
  private final ConcurrentHashMap<String, String> typed = new ConcurrentHashMap<>();

  /** Each value that a property has been given, since the last {@link #preferChosenValues}. */
  private final ConcurrentHashMap<String, Set<String>> given = new ConcurrentHashMap<>();

  PoolProperties() {}

  final Map<String, String> typed() {
    return typed;
  }

  final void set(String property, @Nullable String value) {
    typed.compute(property, (name, old) -> value);
    if (value == null) {
      given.remove(property);
    } else {
      given.computeIfAbsent(property, name -> ConcurrentHashMap.newKeySet()).add(value);
    }
  }

  /** Settles each property that the server has set more than once, under different spellings. */
  final void preferChosenValues() {
    given.forEach((name, values) -> choose(name, values, typed));
    given.clear();
  }

  /** Returns what a factory would make of these properties, whose names are as they were typed. */
  static Map<String, String> chosen(Map<String, String> properties) {
    Map<String, Set<String>> values = new HashMap<>();
    properties.forEach(
        (name, value) ->
            values.computeIfAbsent(SettingNames.find(name), any -> new HashSet<>()).add(value));
    Map<String, String> chosen = new HashMap<>();
    values.forEach((name, all) -> choose(name, all, chosen));
    return chosen;
  }

  /**
   * A default yields to any other value, since a console may have copied it into the pool. Two
   * other values stay under two spellings, which is refused when the settings are parsed.
   */
  private static void choose(String name, Set<String> values, Map<String, String> chosen) {
    String spelling = name;
    for (String value : values) {
      if (values.size() == 1 || !Settings.isDefault(name, value)) {
        chosen.put(spelling, value);
        spelling = name.toUpperCase(Locale.ROOT);
      }
    }
  }
}
