package dev.sluice.example.bank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Tx;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TellerTest extends OnH2 {
  private final AtomicInteger attempts = new AtomicInteger();
  private final Teller teller = new Teller(db, bank());

  /** A block stands in for the container's transaction. */
  @SuppressWarnings("UnnecessaryAssignment") // No container injects here.
  private Bank bank() {
    Bank bank =
        new Bank() {
          @Override
          public long transfer(Transfer order) {
            attempts.incrementAndGet();
            return db.joinOrBegin(tx -> super.transfer(order));
          }
        };
    bank.ledger = ledger;
    return bank;
  }

  @Test
  void aTransferThatLosesADeadlockRunsAgainAndIsStoredOnce() {
    CompletableFuture<Long> transfer;
    // H2 ends a deadlock by failing the younger transaction.
    try (Tx other = db.begin()) {
      other.exec("update account set name = 'Rainy day' where id = 2");
      transfer = CompletableFuture.supplyAsync(() -> teller.transfer(order(1, 2, 5)));
      await().pollInterval(Duration.ofMillis(5)).until(this::someoneWaitsForALock);
      other.exec("update account set name = 'Everyday' where id = 1");
      other.commit();
    }

    transfer.join();

    assertThat(attempts).hasValueGreaterThan(1);
    assertThat(balances()).containsExactly(995, 1005, 1000);
  }

  @Test
  void aTakenReferenceIsRefusedAtTheFirstAttempt() {
    Transfer rent = new Transfer(1, 2, BigDecimal.TEN, new Reference("rent"), null);
    ledger.post(rent);

    assertThatThrownBy(() -> teller.transfer(rent))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("reference rent");

    assertThat(attempts).hasValue(1);
  }

  @Test
  void anOverdraftAndAnUnknownAccountAreRefusedByName() {
    assertThatThrownBy(() -> teller.transfer(order(2, 1, 1001)))
        .hasMessageContaining("Insufficient funds: account 2");
    assertThatThrownBy(() -> teller.transfer(order(1, 99, 1)))
        .hasMessageContaining("no account 99");
  }

  private boolean someoneWaitsForALock() {
    return db.queryOne("select count(blocker_id) from information_schema.sessions", int.class) > 0;
  }
}
