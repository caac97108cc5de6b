package dev.sluice.it.payara;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.it.harness.Lookup;
import jakarta.transaction.UserTransaction;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Callers of the pool {@code live} inside the server, who come much faster than web requests. */
public class Crowd {
  /** Has so many callers ask at the same moment, and hold their connections until all have one. */
  public void holdAtOnce(String count) throws Exception {
    Database db = lookUp();
    int callers = Integer.parseInt(count);
    CyclicBarrier start = new CyclicBarrier(callers);
    CountDownLatch served = new CountDownLatch(callers);
    CountDownLatch done = new CountDownLatch(1);
    Callable<Boolean> hold =
        () -> {
          start.await();
          try (Conn unused = db.conn()) {
            served.countDown();
            return done.await(1, MINUTES);
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(callers);
    try {
      List<Future<Boolean>> held =
          Stream.generate(() -> threads.submit(hold)).limit(callers).toList();
      assertThat(served.await(20, SECONDS)).as(new JvmProbe()::threads).isTrue();
      done.countDown();
      for (Future<Boolean> each : held) {
        each.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  /** Runs so many JTA transactions, one after another. */
  public void transact(String count) throws Exception {
    Database db = lookUp();
    UserTransaction transaction = Lookup.userTransaction();
    for (int i = Integer.parseInt(count); i > 0; i--) {
      transaction.begin();
      db.conn().close();
      transaction.commit();
    }
  }

  /** Looks the resource up for each of some calls. */
  public void lookUpAndPing() {
    for (int i = 0; i < 20; i++) {
      lookUp().ping();
    }
  }

  private static Database lookUp() {
    return Lookup.named("jdbc/live", Database.class);
  }
}
