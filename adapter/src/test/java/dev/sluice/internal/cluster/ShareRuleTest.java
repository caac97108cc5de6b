package dev.sluice.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.dialect.Census;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pools that each read the census in their own time, as they do on a real database. */
class ShareRuleTest {
  private static final class Node {
    final long id;
    final Shares shares = new Shares();
    int wants;
    int has;
    int published;
    int share;

    Node(long id, int wants) {
      this.id = id;
      this.wants = wants;
    }
  }

  private static final class Database {
    final Random random;
    final int limit;
    final List<Node> nodes = new ArrayList<>();
    int strangers;
    long ids;

    Database(long seed, int limit) {
      random = new Random(seed);
      this.limit = limit;
    }

    Node join(int wants) {
      Node node = new Node(++ids, wants);
      nodes.add(node);
      return node;
    }

    int used() {
      return strangers + nodes.stream().mapToInt(node -> node.has + 1).sum();
    }

    void rounds(int count) {
      for (int round = 0; round < count; round++) {
        List<Node> order = new ArrayList<>(nodes);
        Collections.shuffle(order, random);
        order.forEach(this::look);
      }
    }

    private void look(Node node) {
      node.published = node.has;
      List<Census.Claim> claims =
          nodes.stream()
              .map(each -> new Census.Claim(each.id, each.wants, each.published))
              .toList();
      node.share =
          node.shares
              .next(new Census(node.id, List.of(new Census.Quota("limit", limit, used(), claims))))
              .size();
      node.has = Math.max(0, Math.min(Math.min(node.wants, node.share), node.has + limit - used()));
    }

    int[] held() {
      return nodes.stream().mapToInt(node -> node.has).toArray();
    }

    void assertFair() {
      int most = IntStream.of(held()).max().orElseThrow();
      assertThat(nodes)
          .allSatisfy(
              node -> assertThat(node.has).isGreaterThanOrEqualTo(Math.min(node.wants, most - 1)));
      assertThat(used()).isLessThanOrEqualTo(limit - ShareRule.headroom(limit));
      if (nodes.stream().anyMatch(node -> node.has < node.wants)) {
        assertThat(used()).isEqualTo(limit - ShareRule.headroom(limit));
      }
    }
  }

  @Test
  void poolsThatComeAndGoDivideARolesFifteen() {
    Database database = new Database(1, 15);
    database.join(24);
    database.rounds(2);
    assertThat(database.held()).containsExactly(13);
    database.join(24);
    database.rounds(8);
    assertThat(database.held()).containsExactly(6, 6);
    database.join(24);
    database.rounds(8);
    assertThat(database.held()).containsExactlyInAnyOrder(3, 4, 4);
    database.nodes.subList(0, 2).clear();
    database.rounds(8);
    assertThat(database.held()).containsExactly(13);
  }

  @Test
  void anIdlePoolLeavesItsShareToABusyOne() {
    Database database = new Database(1, 15);
    database.join(0);
    database.join(2);
    database.join(24);
    database.rounds(8);
    assertThat(database.nodes).extracting(node -> node.share).containsExactly(0, 2, 9);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 7, 30, 200})
  void anyNumberOfPoolsSettlesOnFairSharesAfterEachChange(int size) {
    for (int seed = 0; seed < (size > 10 ? 1 : 10); seed++) {
      Database database = new Database(seed, 6 * size + 10);
      Random random = database.random;
      IntStream.range(0, size).forEach(any -> database.join(random.nextInt(20)));
      for (int change = 0; change < 3; change++) {
        database.rounds(size > 10 ? 30 : 12);
        database.assertFair();
        database.nodes.remove(random.nextInt(size));
        database.join(random.nextInt(20));
        database.nodes.stream()
            .filter(any -> random.nextInt(3) == 0)
            .forEach(node -> node.wants = random.nextInt(20));
        database.strangers =
            Math.min(
                random.nextInt(size + 1), database.strangers + database.limit - database.used());
      }
    }
  }

  @Test
  void whereThereIsNoRoomForAllTheLatestStayOut() {
    List<Census.Claim> claims = List.of(new Census.Claim(9, 5, 0), new Census.Claim(4, 5, 1));
    assertThat(ShareRule.share(3, 0, claims, 4)).isOne();
    assertThat(ShareRule.share(3, 0, claims, 9)).isEqualTo(ShareRule.LEFT_OUT);
  }
}
