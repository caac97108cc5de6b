package dev.sluice.internal.cluster;

import dev.sluice.internal.dialect.Census;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One pool's reading of one census after another. */
final class Shares {
  /** A claim may be a round old, so that one census can show strangers who are not there. */
  private static final int ROUNDS = 5;

  private final Map<String, Deque<Integer>> foreign = new HashMap<>();

  /** A share, or {@link ShareRule#LEFT_OUT}, with the quota that it comes from. */
  record Share(int size, Census.Quota quota) {}

  /** Returns the least of its shares of each quota. */
  Share next(Census census) {
    List<Share> shares = new ArrayList<>();
    for (Census.Quota quota : census.quotas()) {
      shares.add(
          new Share(
              ShareRule.share(quota.limit(), strangers(quota), quota.claims(), census.self()),
              quota));
    }
    return Collections.min(
        shares,
        Comparator.comparingInt(Share::size).thenComparingInt(share -> share.quota.limit()));
  }

  private int strangers(Census.Quota quota) {
    Deque<Integer> seen = foreign.computeIfAbsent(quota.name(), any -> new ArrayDeque<>());
    seen.addLast(ShareRule.foreign(quota));
    if (seen.size() > ROUNDS) {
      seen.removeFirst();
    }
    return seen.stream().sorted().toList().get((seen.size() - 1) / 2);
  }
}
