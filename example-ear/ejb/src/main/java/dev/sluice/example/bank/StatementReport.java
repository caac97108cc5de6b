package dev.sluice.example.bank;

import dev.sluice.Database;
import dev.sluice.cdi.FromPool;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Map;

/**
 * Builds a statement with one query, so that its entries and totals agree while new ones arrive.
 */
@Stateless
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
public class StatementReport {
  /** The JSON array fills the list of entries, and the totals_ columns fill the record in it. */
  private static final String STATEMENT =
      """
      select a.id as account, a.opening,
        coalesce(%s filter (where e.transfer is not null), json '[]') as entries,
        coalesce(sum(e.amount) filter (where e.amount > 0), 0.00) as totals_paid_in,
        coalesce(sum(-e.amount) filter (where e.amount < 0), 0.00) as totals_paid_out,
        coalesce(sum(e.amount), 0.00) + a.opening as totals_closing
      from account a left join (
        select m.*, o.opening + sum(m.amount) over (order by m.transfer) as balance
        from account o, (
          select id as transfer, payee as other_account, -amount as amount, details
          from transfer where payer = :account
          union all
          select id, payer, amount, details from transfer where payee = :account) m
        where o.id = :account) e on true
      where a.id = :account
      group by a.id, a.opening
      """;

  private static final String ON_POSTGRESQL =
      STATEMENT.formatted("json_agg(e order by e.transfer)");

  private static final String ON_H2 =
      STATEMENT.formatted(
          """
          json_arrayagg(
            json_object('transfer': e.transfer, 'other_account': e.other_account,
              'amount': e.amount, 'balance': e.balance, 'details': e.details)
            order by e.transfer)""");

  @Inject
  @FromPool(Schema.POOL)
  Database db;

  /**
   * Returns the account's statement.
   *
   * @throws Refusal if the account is unknown
   */
  public Statement of(long account) {
    String query = db.address().startsWith("postgresql:") ? ON_POSTGRESQL : ON_H2;
    return db.withTimeout(Duration.ofSeconds(5))
        .queryOptional(query, Statement.class, Map.of("account", account))
        .orElseThrow(() -> Refusal.unknownAccount(account));
  }
}
