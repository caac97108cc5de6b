package dev.sluice.example.bank;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new bank in memory, whose three accounts hold 1,000 each. */
abstract class OnH2 {
  final StandaloneDatabase db =
      Database.open("jdbc:h2:mem:" + UUID.randomUUID() + ";LOCK_TIMEOUT=10000");
  final Ledger ledger = new Ledger(db);

  @BeforeEach
  @SuppressWarnings("UnnecessaryAssignment") // No container injects here.
  void createTheTables() {
    Schema schema = new Schema();
    schema.db = db;
    schema.create();
  }

  @AfterEach
  void everyConnectionIsBack() {
    try (db) {
      assertThat(db.stats().inUse()).isZero();
    }
  }

  static Transfer order(long from, long to, int amount) {
    return new Transfer(from, to, BigDecimal.valueOf(amount), null, null);
  }

  List<Integer> balances() {
    return ledger.accounts().stream().map(account -> account.balance().intValueExact()).toList();
  }
}
