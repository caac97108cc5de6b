package dev.sluice.ra;

import dev.sluice.internal.config.Settings;
import java.io.Serializable;
import java.util.List;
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

  /**
   * Undoes a default that a server has set over the admin's value, as one may where the two spell
   * the name differently. Two values of the admin's stay under two spellings, which is refused.
   */
  final void preferChosenValues() {
    given.forEach(
        (name, values) -> {
          if (values.size() > 1) {
            List<String> chosen =
                values.stream().filter(value -> !Settings.isDefault(name, value)).toList();
            for (int i = 0; i < chosen.size(); i++) {
              typed.put(i == 0 ? name : name.toUpperCase(Locale.ROOT), chosen.get(i));
            }
          }
        });
    given.clear();
  }
}
