package dev.sluice.internal.values;

import dev.sluice.DatabaseException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record's components and its constructor. */
final class RecordShape {
  /** Kept on the record's own class, so that it goes when the application does. */
  private static final ClassValue<RecordShape> SHAPES =
      new ClassValue<>() {
        @Override
        protected RecordShape computeValue(Class<?> type) {
          return new RecordShape(type);
        }
      };

  private final List<RecordComponent> components;
  private final MethodHandle constructor;

  /** The constructor, from an array of its arguments. */
  private final MethodHandle fromValues;

  private final boolean isPlain;

  private RecordShape(Class<?> type) {
    components = List.of(type.getRecordComponents());
    try {
      Constructor<?> canonical =
          type.getDeclaredConstructor(
              components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
      canonical.trySetAccessible();
      constructor = MethodHandles.lookup().unreflectConstructor(canonical).asFixedArity();
      fromValues =
          constructor
              .asType(constructor.type().generic())
              .asSpreader(Object[].class, components.size());
      isPlain = type.getTypeParameters().length == 0 && !hasJsonbAnnotation(type);
    } catch (ReflectiveOperationException e) {
      throw new DatabaseException(
          "Sluice cannot create the record "
              + type.getName()
              + ". Make it public, or open its package.",
          null,
          e,
          false);
    }
  }

  static RecordShape of(Class<?> type) {
    return SHAPES.get(type);
  }

  private static boolean hasJsonbAnnotation(Class<?> type) {
    return Stream.<AnnotatedElement[]>of(
            new AnnotatedElement[] {type, type.getPackage()},
            type.getInterfaces(),
            type.getDeclaredFields(),
            type.getDeclaredMethods(),
            type.getDeclaredConstructors())
        .flatMap(Stream::of)
        .flatMap(each -> Stream.of(each.getAnnotations()))
        .anyMatch(each -> each.annotationType().getName().startsWith("jakarta.json.bind."));
  }

  /** Returns whether its components alone say how it is read from JSON. */
  boolean isPlain() {
    return isPlain;
  }

  List<RecordComponent> components() {
    return components;
  }

  Object create(@Nullable Object[] values) {
    try {
      return (Object) fromValues.invokeExact(values);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  MethodHandle constructor() {
    return constructor;
  }

  /** A record's constructor declares no checked exception. */
  static RuntimeException unchecked(Throwable e) {
    if (e instanceof Error error) {
      throw error;
    }
    return e instanceof RuntimeException own ? own : new IllegalStateException(e);
  }
}
