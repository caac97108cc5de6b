package dev.sluice.schedules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What an operator can do after which no idle connection may stay open. */
enum Change {
  NO_IDLE,
  DRAIN,
  FLUSH;

  void applyTo(World world) throws Exception {
    switch (this) {
      case NO_IDLE -> world.db.setMaxIdleConns(0);
      case DRAIN -> world.adapter.drain();
      case FLUSH -> world.adapter.retireConnections();
    }
  }

  /** Races it with {@code returning}, which gives the pool's one connection back. */
  List<Step> against(Step returning, World world) {
    AtomicInteger running = new AtomicInteger(2);
    world.afterwards(world.adapter::resume);
    return Stream.<Step>of(returning, () -> applyTo(world))
        .<Step>map(
            step ->
                () -> {
                  step.run();
                  // The last to finish looks, since the tick after the race would mend it.
                  if (running.decrementAndGet() == 0) {
                    int open = world.database.open;
                    world.afterwards(() -> assertThat(open).as("the sessions left").isZero());
                  }
                })
        .toList();
  }
}
