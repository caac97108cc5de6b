package dev.sluice.example.bank;

import static dev.sluice.example.bank.Refusal.Reason.CONFLICT;

import dev.sluice.Database;
import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import java.math.BigDecimal;
import java.util.List;

/** Accounts and transfers. Each method is one container transaction, on one connection. */
@Stateless
public class Bank {
  @Resource(lookup = "java:app/jdbc/bank")
  private Database db;

  /** Returns all accounts. */
  public List<Account> accounts() {
    return db.queryList("select id, name, balance from account order by id", Account.class);
  }

  /**
   * Moves the money and returns the transfer's id. Any failure undoes all of it: see ejb-jar.xml.
   *
   * @throws Refusal if an account is unknown or would be overdrawn
   * @throws dev.sluice.DatabaseException with SQLState 23505 if the reference is taken
   */
  public long transfer(Transfer order) {
    // The lower id is always locked first, so that opposite transfers queue and cannot deadlock.
    Account lower = lock(Math.min(order.from(), order.to()));
    Account higher = lock(Math.max(order.from(), order.to()));
    Account payer = lower.id() == order.from() ? lower : higher;
    BigDecimal amount = order.amount();
    if (payer.balance().compareTo(amount) < 0) {
      throw new Refusal(
          CONFLICT,
          "Insufficient funds: account %s holds %s, less than %s."
              .formatted(payer.id(), payer.balance(), amount));
    }
    db.exec("update account set balance = balance - ? where id = ?", amount, order.from());
    db.exec("update account set balance = balance + ? where id = ?", amount, order.to());
    return db.insert(
        "insert into transfer (payer, payee, amount, reference) values (?, ?, ?, ?)",
        "id",
        Long.class,
        order.from(),
        order.to(),
        amount,
        order.reference());
  }

  private Account lock(long id) {
    return db.queryOptional(
            "select id, name, balance from account where id = ? for update", Account.class, id)
        .orElseThrow(() -> Refusal.unknownAccount(id));
  }
}
