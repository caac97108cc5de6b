package dev.sluice.it.signon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;

/** In one transaction, each reference to a pool runs as its own user or not at all. */
public class SignOnChecks {
  static final Pool LOCAL = Pool.h2("mapped").withSignOn("clerk", "clerk-secret");
  static final Pool BESIDE = Pool.h2("mappedbeside").withSignOn("clerk", "clerk-secret");
  static final Pool XA = Pool.h2("mappedxa").with("xa", "true").withSignOn("clerk", "clerk-secret");

  /** Payara and GlassFish give the transaction's entry to the second user too. Liberty does not. */
  private static final boolean SHARES_ENTRIES_ACROSS_USERS =
      System.getProperty("com.sun.aas.installRoot") != null;

  private static final String USER = "select lower(current_user)";

  @Case
  public void onALocalPoolTheMappedReferenceNeverRunsAsTheFirstsUser() throws Exception {
    Database own = own(LOCAL);
    inTransaction(
        () -> {
          assertThat(own.queryRow(USER, String.class)).isEqualTo("sa");
          assertIsRefused(Lookup.database(LOCAL));
        });
    assertThat(Lookup.database(LOCAL).queryRow(USER, String.class)).isEqualTo("clerk");
  }

  @Case
  public void norDoesItBesideAnOpenHandle() throws Exception {
    Database own = own(BESIDE);
    inTransaction(
        () -> {
          try (Conn open = own.conn()) {
            assertThat(open.queryRow(USER, String.class)).isEqualTo("sa");
            assertIsRefused(Lookup.database(BESIDE));
          }
        });
  }

  @Case
  public void norDoesItOnAnXaPool() throws Exception {
    Database own = own(XA);
    inTransaction(
        () -> {
          assertThat(own.queryRow(USER, String.class)).isEqualTo("sa");
          if (SHARES_ENTRIES_ACROSS_USERS) {
            assertIsRefused(Lookup.database(XA));
          } else {
            assertThat(Lookup.database(XA).queryRow(USER, String.class)).isEqualTo("clerk");
          }
        });
  }

  private static Database own(Pool pool) {
    Database own = Lookup.database(pool.applicationManaged());
    own.exec("create user if not exists clerk password 'clerk-secret' admin");
    return own;
  }

  private static void assertIsRefused(Database mapped) {
    assertThatThrownBy(() -> mapped.queryRow(USER, String.class))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContaining("xa=true");
  }

  private static void inTransaction(Runnable work) throws Exception {
    Lookup.userTransaction().begin();
    try {
      work.run();
    } finally {
      Lookup.userTransaction().rollback();
    }
  }
}
