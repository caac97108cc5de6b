package dev.sluice.internal.values;

import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** The time zones that one pool has had to learn from its database's clock. */
public final class ZoneCache {
  /** What a database's TIMESTAMP is sure to cover, in seconds. */
  private static final long FIRST = 86_400;

  private static final long LAST = Integer.MAX_VALUE - 86_400;
  private static final long WEEK = 7 * 86_400;

  /** Reads the wall clock at each of some moments. */
  interface WallClock {
    List<LocalDateTime> at(List<Long> epochSeconds) throws SQLException;
  }

  private final Map<String, ZoneRules> byName = new ConcurrentHashMap<>();

  /** Returns the rules of a zone that the database knows only by a name such as CEST. */
  ZoneRules learn(String name, WallClock clock) throws SQLException {
    ZoneRules known = byName.get(name);
    if (known == null) {
      known = measure(clock);
      byName.put(name, known);
    }
    return known;
  }

  /** Looks at each week, and then halves those in which the offset changes. */
  private static ZoneRules measure(WallClock clock) throws SQLException {
    NavigableMap<Long, ZoneOffset> offsets = new TreeMap<>();
    List<Long> due = LongStream.iterate(FIRST, at -> at < LAST, at -> at + WEEK).boxed().toList();
    List<ZoneOffsetTransition> changes = new ArrayList<>();
    while (!due.isEmpty()) {
      List<LocalDateTime> read = clock.at(due);
      for (int i = 0; i < due.size(); i++) {
        long ahead = read.get(i).toEpochSecond(ZoneOffset.UTC) - due.get(i);
        offsets.put(due.get(i), ZoneOffset.ofTotalSeconds((int) ahead));
      }
      due = new ArrayList<>();
      changes.clear();
      Map.Entry<Long, ZoneOffset> before = offsets.firstEntry();
      for (Map.Entry<Long, ZoneOffset> next : offsets.entrySet()) {
        if (!next.getValue().equals(before.getValue()) && next.getKey() - before.getKey() > 1) {
          due.add((before.getKey() + next.getKey()) / 2);
        } else if (!next.getValue().equals(before.getValue())) {
          LocalDateTime local = LocalDateTime.ofEpochSecond(next.getKey(), 0, before.getValue());
          changes.add(ZoneOffsetTransition.of(local, before.getValue(), next.getValue()));
        }
        before = next;
      }
    }
    // The JVM's rules also cover the years that cannot be asked about.
    ZoneRules own = ZoneId.systemDefault().getRules();
    ZoneOffset first = offsets.firstEntry().getValue();
    return offsets.entrySet().stream()
            .allMatch(at -> own.getOffset(Instant.ofEpochSecond(at.getKey())).equals(at.getValue()))
        ? own
        : ZoneRules.of(first, first, List.of(), changes, List.of());
  }
}
