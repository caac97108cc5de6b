package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CancellationTest {
  @Test
  void cancelRunsEachListenerOnceButNotARemovedOne() {
    Cancellation cancellation = Cancellation.create();
    List<String> ran = new ArrayList<>();
    cancellation.onCancel(() -> ran.add("kept"));
    cancellation.onCancel(() -> ran.add("removed")).close();
    assertThat(cancellation.isDone()).isFalse();
    assertThat(cancellation.timeLeft()).isEmpty();

    cancellation.cancel();
    cancellation.cancel();
    cancellation.onCancel(() -> ran.add("late"));

    assertThat(ran).containsExactly("kept", "late");
    assertThat(cancellation.timeLeft()).contains(Duration.ZERO);
  }

  @Test
  void aFailingListenerDoesNotKeepTheOthersFromRunning() {
    Cancellation cancellation = Cancellation.create();
    AtomicInteger ran = new AtomicInteger();
    for (int i = 0; i < 5; i++) {
      cancellation.onCancel(
          () -> {
            ran.incrementAndGet();
            throw new IllegalStateException();
          });
    }
    assertThatThrownBy(cancellation::cancel).isInstanceOf(IllegalStateException.class);
    assertThat(ran).hasValue(5);
  }

  @Test
  void timeThatRanOutFirstStaysTheReason() {
    Cancellation cancellation = Cancellation.after(Duration.ZERO);
    cancellation.cancel();
    assertThat(cancellation.isDone()).isTrue();
    assertThat(cancellation.isCancelled()).isFalse();
  }

  @Test
  void aHugeDurationDoesNotOverflow() {
    assertThat(Cancellation.after(Duration.ofSeconds(Long.MAX_VALUE)).isDone()).isFalse();
  }
}
