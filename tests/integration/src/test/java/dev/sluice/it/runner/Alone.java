package dev.sluice.it.runner;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test or a case, or a class of them, that depends on real time. The other test JVM waits
 * while it runs, so that a server which starts there cannot make it late.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Tag(MachineLock.ALONE)
public @interface Alone {}
