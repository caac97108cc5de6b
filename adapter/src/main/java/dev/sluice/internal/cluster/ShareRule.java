package dev.sluice.internal.cluster;

import dev.sluice.internal.dialect.Census;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Divides one limit among the pools that have claims on it. Each pool works out everyone's share
 * from the same census, so they agree without a leader.
 */
final class ShareRule {
  /** The share of a pool for which there is no room to take part. */
  static final int LEFT_OUT = -1;

  private ShareRule() {}

  /** Returns how many stay free, for a new node, for cancels and for recovery. */
  static int headroom(int limit) {
    return 1 + limit / 20;
  }

  /** Returns how many of a quota's sessions belong to no claim. */
  static int foreign(Census.Quota quota) {
    return Math.max(
        0, quota.used() - quota.claims().stream().mapToInt(claim -> claim.has() + 1).sum());
  }

  /** Returns how many connections the pool with the id {@code self} may have now. */
  static int share(int limit, int foreign, List<Census.Claim> unordered, long self) {
    List<Census.Claim> claims =
        unordered.stream().sorted(Comparator.comparingLong(Census.Claim::id)).toList();
    int own = claims.stream().map(Census.Claim::id).toList().indexOf(self);
    // Each needs a session for its claim, and one for its callers.
    if (own < 0 || own >= (limit - foreign) / 2) {
      return LEFT_OUT;
    }
    int[] wants = claims.stream().mapToInt(Census.Claim::wants).toArray();
    int[] has = claims.stream().mapToInt(Census.Claim::has).toArray();
    int pot = Math.max(0, limit - foreign - claims.size() - headroom(limit));
    int[] fair = fill(pot, wants);
    // What nobody wants is spread too, so that a burst need not wait for the next round.
    int spare = pot - IntStream.of(fair).sum();
    Arrays.setAll(fair, at -> fair[at] + (spare + claims.size() - 1 - at) / claims.size());
    // One grows only into what the others have already given up.
    int[] growth =
        fill(
            Math.max(0, pot - IntStream.of(has).sum()),
            IntStream.range(0, has.length).map(at -> Math.max(0, fair[at] - has[at])).toArray());
    return Math.max(Math.min(1, wants[own]), Math.min(fair[own], has[own] + growth[own]));
  }

  /** Divides so that the least is the most it can be, and none gets more than it wants. */
  private static int[] fill(int amount, int[] wants) {
    int[] given = new int[wants.length];
    int left = amount;
    int others = wants.length;
    for (int at :
        IntStream.range(0, wants.length)
            .boxed()
            .sorted(Comparator.comparingInt(at -> Math.min(amount, wants[at])))
            .toList()) {
      given[at] = Math.min(wants[at], left / others--);
      left -= given[at];
    }
    return given;
  }
}
