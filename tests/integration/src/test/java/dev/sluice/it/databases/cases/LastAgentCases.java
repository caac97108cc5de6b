package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Demarcation.LAST_AGENT;
import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.databases.rig.Transaction;
import dev.sluice.it.databases.rig.Witness;
import dev.sluice.it.harness.CapturedLog;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.runner.Case;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;

/** A local pool beside XA pools commits after they have prepared, and decides for them. */
public class LastAgentCases {
  /** Whether the local pool joins the transaction before the XA pools or after them. */
  public enum Place {
    FIRST,
    LAST
  }

  @Case(on = POSTGRES)
  public void oneThatFailsLeavesNothingPrepared(Site site, Face face, Place place)
      throws Exception {
    site.outside()
        .exec("create table if not exists late (id int unique deferrable initially deferred)");
    List<Database> pools =
        new ArrayList<>(List.of(site.partner().pool(Purpose.XA), site.pool(Purpose.XA)));
    pools.add(place == Place.FIRST ? 0 : 2, site.pool());
    Lookup.userTransaction().begin();
    for (Database pool : pools) {
      face.on(pool).exec("insert into entry values (?)", pools.indexOf(pool));
    }
    face.on(site.pool()).exec("insert into late values (1), (1)");
    Witness stranger = Witness.atPrepare(others -> {});

    assertThatThrownBy(Lookup.userTransaction()::commit).isInstanceOf(RollbackException.class);

    for (Site each : List.of(site, site.partner())) {
      assertThat(prepared(each)).isEmpty();
      assertThat(each.entries()).isEmpty();
    }
    assertThat(stranger.wasRolledBack()).as("another adapter's branch is rolled back").isTrue();
  }

  @Case(on = POSTGRES)
  public void aSerializationFailureIsARollbackAndTheLogSaysWhy(Site site, Face face)
      throws Exception {
    site.outside()
        .exec(
            "create or replace function conflict() returns trigger language plpgsql as 'begin raise serialization_failure; end'");
    site.outside().exec("create table if not exists contested (id int)");
    site.outside().exec("drop trigger if exists late on contested");
    site.outside()
        .exec(
            "create constraint trigger late after insert on contested initially deferred for each row execute function conflict()");
    Transaction tx = new Transaction(site, face, LAST_AGENT);
    tx.sql().exec("insert into contested values (1)");

    try (CapturedLog log = new CapturedLog()) {
      tx.assertCommitIsRefused();
      assertThat(log.messages(Level.WARNING))
          .anyMatch(line -> line.matches("(?s).*rolled back.*last agent.*serializ.*"));
    }
    assertThat(prepared(site.partner())).isEmpty();
  }

  @Case(on = {POSTGRES, MARIADB})
  public void oneWhoseSessionHasDiedIsFoundOutBeforeAnythingIsPrepared(Site site, Face face)
      throws Exception {
    Transaction tx = new Transaction(site, face, LAST_AGENT);
    site.killSessions(Purpose.LOCAL);

    tx.assertCommitIsRefused();

    assertThat(prepared(site.partner())).isEmpty();
  }

  @Case(on = MARIADB)
  public void oneWhoseAnswerIsLostLeavesTheBranchToAPersonAndSaysWhich(Site site, Face face)
      throws Exception {
    Transaction tx = new Transaction(site, face, LAST_AGENT);
    Witness.atPrepare(others -> site.relay().dropReplyTo(""));

    try (CapturedLog log = new CapturedLog()) {
      assertThatThrownBy(tx::commit).isInstanceOf(SystemException.class);
      Sql postgres = site.partner().outside();
      // The commit was stored, so that a rollback would have been the wrong guess.
      postgres.exec("commit prepared '" + postgres.text(POSTGRES.preparedBranches()) + "'");
      tx.assertStored(1L);
      assertThat(log.messages(Level.WARNING))
          .anyMatch(line -> line.matches(".*postgres_xa.*XA branch.*by hand.*"));
    }
  }

  private static List<?> prepared(Site site) throws SQLException {
    return site.outside().rows(site.engine().preparedBranches());
  }
}
