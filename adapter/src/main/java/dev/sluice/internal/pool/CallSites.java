package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.CallSite;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The places that hold a pool's connections, by time. The timer marks each borrow that it finds, so
 * a borrow is sampled in proportion to its length, and one that is not costs nothing.
 */
public final class CallSites {
  private static final int MOST = 64;
  private static final long HALF_LIFE = TimeUnit.MINUTES.toNanos(5);

  private static final Pattern PLUMBING =
      Pattern.compile(
          "(java|javax|jakarta|jdk|sun|com\\.sun|dev\\.sluice\\.(internal|ra))\\..*|.*\\$\\$Lambda.*");

  /** Libraries that borrow for their caller, and the classes that they generate. */
  private static final Pattern GO_BETWEEN =
      Pattern.compile(
          "org\\.(hibernate|eclipse\\.persistence|springframework|jooq|jdbi|apache\\.ibatis|mybatis)\\..*"
              + "|.*(__EJB31_Generated__|\\$Proxy|\\$\\$).*");

  private record Site(String frame, Duration held, Duration longest) implements CallSite {
    Site plus(Site other) {
      return new Site(
          frame, held.plus(other.held), Collections.max(List.of(longest, other.longest)));
    }
  }

  private final Predicate<String> isServers;

  @GuardedBy("this")
  private final Map<String, Site> byFrame = new HashMap<>();

  /**
   * The frame at which a method was seen to open a kind of handle, by the kind and the method. It
   * is empty for a method that opens that kind in several places.
   */
  private final Map<String, String> openedAt = new ConcurrentHashMap<>();

  /** The timer's own. */
  private long halved;

  /** Whether the next borrow is to note its place at once, since a leaked one never will. */
  private volatile boolean wantsBorrow = true;

  CallSites(Predicate<String> isServers, long now) {
    this.isServers = isServers;
    halved = now;
  }

  /**
   * Returns whether a class is the application's or a library's, and not the server's or Sluice's.
   */
  public boolean isApplications(String className) {
    return !PLUMBING.matcher(className).matches() && !isServers.test(className);
  }

  /** Returns the application's frame that is calling. */
  public String here() {
    StackWalker.StackFrame frame = StackWalker.getInstance().walk(this::callerAmong).orElse(null);
    if (frame == null) {
      return "(the server)";
    }
    return "%s.%s(%s:%d)"
        .formatted(
            frame.getClassName(),
            frame.getMethodName(),
            frame.getFileName(),
            frame.getLineNumber());
  }

  /** Returns the application's frame that is opening a handle, and remembers it. */
  public String opening(String handle) {
    String frame = here();
    openedAt.merge(keyOf(handle, frame), frame, (old, now) -> old.equals(now) ? old : "");
    return frame;
  }

  /**
   * Returns the frame to blame for a handle whose opening was not sampled, and that the application
   * is now using or closing: where the calling method opens such handles, if that is known.
   */
  public String holding(String handle) {
    String frame = here();
    String opener = openedAt.getOrDefault(keyOf(handle, frame), "");
    return opener.isEmpty() ? frame : opener;
  }

  private static String keyOf(String handle, String frame) {
    return handle + frame.substring(0, frame.indexOf('('));
  }

  private Optional<StackWalker.StackFrame> callerAmong(Stream<StackWalker.StackFrame> stack) {
    StackWalker.StackFrame last = null;
    for (Iterator<StackWalker.StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      StackWalker.StackFrame frame = frames.next();
      if (isApplications(frame.getClassName())) {
        last = frame;
        if (!GO_BETWEEN.matcher(frame.getClassName()).matches()) {
          break;
        }
      }
    }
    return Optional.ofNullable(last);
  }

  /** Returns true to about one borrow in each tick. */
  public boolean takeBorrowSample() {
    boolean takes = wantsBorrow;
    if (takes) {
      wantsBorrow = false;
    }
    return takes;
  }

  /** Adds sampled time to a place, in a hold that has lasted {@code age}. */
  public synchronized void add(String frame, long nanos, long age) {
    byFrame.merge(
        frame, new Site(frame, Duration.ofNanos(nanos), Duration.ofNanos(age)), Site::plus);
    if (byFrame.size() > MOST) {
      byFrame.remove(Collections.min(byFrame.values(), Comparator.comparing(Site::held)).frame);
    }
  }

  synchronized void tick(long now) {
    wantsBorrow = true;
    if (now - halved >= HALF_LIFE) {
      halved = now;
      openedAt.clear();
      byFrame.replaceAll((frame, site) -> new Site(frame, site.held.dividedBy(2), site.longest));
      byFrame.values().removeIf(site -> site.held.toMillis() < 10);
    }
  }

  public synchronized List<CallSite> list() {
    return byFrame.values().stream()
        .sorted(Comparator.comparing(Site::held).reversed())
        .map(CallSite.class::cast)
        .toList();
  }
}
