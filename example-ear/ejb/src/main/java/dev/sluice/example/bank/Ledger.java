package dev.sluice.example.bank;

import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.cdi.FromPool;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.util.List;

/** The repository of accounts and transfers. It needs a {@link Database}, and no server. */
@Dependent
public class Ledger {
  private static final Converter<Reference, String> REFERENCE =
      Converter.of(Reference.class, String.class, Reference::new, Reference::text);

  private final Database db;

  @Inject
  Ledger(@FromPool(Schema.POOL) Database db) {
    this.db = db.withConverters(REFERENCE);
  }

  List<Account> accounts() {
    return db.queryList("select id, name, balance from account order by id", Account.class);
  }

  /**
   * Returns those of the accounts that exist, locked until the transaction ends. The lower id is
   * always locked first, so that opposite transfers queue.
   */
  List<Account> lock(List<Long> ids) {
    return db.queryList(
        "select id, name, balance from account where id in (?) order by id for update",
        Account.class,
        ids);
  }

  /**
   * Stores all of a transfer or nothing, in the caller's transaction or else in its own, and
   * returns its id.
   *
   * @throws dev.sluice.UniqueViolationException if its reference is taken
   * @throws dev.sluice.CheckViolationException if it would overdraw the payer
   * @throws dev.sluice.ForeignKeyViolationException if an account is unknown
   */
  long post(Transfer order) {
    return db.joinOrBegin(
        tx -> {
          tx.exec("update account set balance = balance + :amount where id = :to", order);
          tx.exec("update account set balance = balance - :amount where id = :from", order);
          return tx.insert(
              """
              insert into transfer (payer, payee, amount, reference, details)
              values (:from, :to, :amount, :reference, :details)
              """,
              "id",
              Long.class,
              order);
        });
  }
}
