package dev.sluice.example.bank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CheckViolationException;
import dev.sluice.ForeignKeyViolationException;
import dev.sluice.UniqueViolationException;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerTest extends OnH2 {
  @Test
  void aTransferMovesItsAmount() {
    ledger.post(order(1, 3, 40));

    assertThat(balances()).containsExactly(960, 1000, 1040);
  }

  @Test
  void aReferenceIsTakenOnce() {
    Transfer rent = new Transfer(1, 2, BigDecimal.TEN, new Reference("rent"), null);
    long id = ledger.post(rent);

    assertThatThrownBy(() -> ledger.post(rent)).isInstanceOf(UniqueViolationException.class);

    assertThat(balances()).containsExactly(990, 1010, 1000);
    assertThat(db.queryOne("select id from transfer where reference = 'rent'", long.class))
        .isEqualTo(id);
  }

  @Test
  void anOverdraftPaysNobody() {
    assertThatThrownBy(() -> ledger.post(order(1, 2, 1001)))
        .isInstanceOf(CheckViolationException.class);

    assertThat(balances()).containsOnly(1000);
  }

  @Test
  void anUnknownPayeeCostsThePayerNothing() {
    assertThatThrownBy(() -> ledger.post(order(1, 99, 5)))
        .isInstanceOf(ForeignKeyViolationException.class);

    assertThat(balances()).containsOnly(1000);
  }

  @Test
  void aTransferIsUndoneWithItsCallersTransaction() {
    assertThatThrownBy(
            () -> db.joinOrBegin(tx -> ledger.post(order(1, 2, 5)) + ledger.post(order(3, 99, 5))))
        .isInstanceOf(ForeignKeyViolationException.class);

    assertThat(balances()).containsOnly(1000);
  }

  @Test
  void onlyAccountsThatExistAreLockedTheLowestFirst() {
    assertThat(ledger.lock(List.of(3L, 99L, 1L))).extracting(Account::id).containsExactly(1L, 3L);
  }

  @Test
  @SuppressWarnings("UnnecessaryAssignment") // No container injects here.
  void aStatementHasARunningBalance() {
    ledger.post(order(1, 2, 30));
    ledger.post(order(2, 3, 7));
    Details details = new Details("a \"gift\"", List.of("family"));
    ledger.post(new Transfer(3, 1, BigDecimal.valueOf(5), null, details));
    StatementReport report = new StatementReport();
    report.db = db;

    Statement statement = report.of(1);

    assertThat(statement.entries())
        .extracting(entry -> entry.balance().intValueExact())
        .containsExactly(970, 975);
    assertThat(statement.entries())
        .extracting(Statement.Entry::details)
        .containsExactly(null, details);
    assertThat(statement.totals().closing()).isEqualByComparingTo("975");
  }

  @Test
  @SuppressWarnings("UnnecessaryAssignment") // No container injects here.
  void aStatementWithoutTransfersHasNoEntries() {
    StatementReport report = new StatementReport();
    report.db = db;

    assertThat(report.of(1).entries()).isEmpty();
    assertThat(report.of(1).totals().closing()).isEqualByComparingTo("1000");
  }
}
