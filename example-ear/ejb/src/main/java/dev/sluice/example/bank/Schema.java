package dev.sluice.example.bank;

import dev.sluice.Database;
import dev.sluice.cdi.FromPool;
import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;

/** Creates the tables and three accounts at deployment, unless they exist. */
@Singleton
@Startup
public class Schema {
  static final String POOL = "java:app/jdbc/bank";

  @Inject
  @FromPool(POOL)
  Database db;

  // H2 commits at each DDL statement, so a transaction would promise too much.
  @PostConstruct
  @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
  void create() {
    db.exec(
        """
        create table if not exists account (
          id bigint primary key,
          name varchar(40) not null,
          opening decimal(15, 2) not null,
          balance decimal(15, 2) not null check (balance >= 0))
        """);
    db.exec(
        """
        create table if not exists transfer (
          id bigint generated always as identity primary key,
          payer bigint not null references account,
          payee bigint not null references account,
          amount decimal(15, 2) not null check (amount > 0),
          reference varchar(64) unique)
        """);
    // A bank that an earlier version has set up lacks this column.
    db.exec("alter table transfer add column if not exists details json");
    if (db.queryOne("select count(*) from account", Long.class) == 0) {
      db.exec(
          """
          insert into account (id, name, opening, balance)
          values (1, 'Checking', 1000, 1000), (2, 'Savings', 1000, 1000), (3, 'Holiday', 1000, 1000)
          """);
    }
  }
}
