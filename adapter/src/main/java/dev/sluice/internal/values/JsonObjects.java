package dev.sluice.internal.values;

import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.config.PropertyVisibilityStrategy;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** The application's objects, through JSON-B. No other class needs JSON-B to be there. */
final class JsonObjects {
  /**
   * A {@link Jsonb} remembers the classes that it has seen, and the CDI container that it was made
   * in. So each is kept on one of the application's classes, and goes when the application does.
   */
  private static final ClassValue<Jsonb> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Jsonb computeValue(Class<?> type) {
          return create();
        }
      };

  /** Public members, also those of a class that is not public, as a record often is not. */
  private static final class PublicMembers implements PropertyVisibilityStrategy {
    @Override
    public boolean isVisible(Field field) {
      return open(field, field.getModifiers());
    }

    @Override
    public boolean isVisible(Method method) {
      return open(method, method.getModifiers());
    }

    private static boolean open(AccessibleObject member, int modifiers) {
      if (Modifier.isPublic(modifiers)) {
        // Where this fails, JSON-B says so. To hide the member would lose its value.
        member.trySetAccessible();
      }
      return Modifier.isPublic(modifiers);
    }
  }

  private JsonObjects() {}

  private static Jsonb create() {
    try {
      return JsonbBuilder.create(
          new JsonbConfig().withPropertyVisibilityStrategy(new PublicMembers()));
    } catch (JsonbException e) {
      throw JsonSupport.missing(e);
    }
  }

  /** The JDK's classes outlive each application, so nothing is kept on them. */
  private static Jsonb jsonbFor(Class<?> owner) {
    return owner.getName().startsWith("java.") ? create() : BY_CLASS.get(owner);
  }

  static String write(Object value) {
    try {
      return jsonbFor(value.getClass()).toJson(value);
    } catch (JsonbException e) {
      throw new Misfit(
          "is or holds a %s, which JSON-B cannot write. Give its type a Converter."
              .formatted(value.getClass().getTypeName()),
          e);
    }
  }

  static @Nullable Object read(String json, Type type, Class<?> owner) {
    try {
      return jsonbFor(owner).fromJson(json, type);
    } catch (JsonbException e) {
      throw new Misfit(
          "cannot be read as %s by JSON-B, which also needs each of its classes to be public."
              .formatted(type.getTypeName()),
          e);
    }
  }
}
