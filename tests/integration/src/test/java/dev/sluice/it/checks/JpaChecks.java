package dev.sluice.it.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;
import jakarta.persistence.EntityManager;
import java.time.Duration;

/** JPA over the {@code DataSource} face, with a pool of one. */
public class JpaChecks extends PoolChecks {
  static final Pool POOL = Pool.h2("jpa").withMaxSize(1).withServerWait(Duration.ofSeconds(5));

  private final Database db = Notes.create(db(POOL));
  private final Transactions container = Lookup.ejb(Transactions.class);
  private final EntityManager entities = Lookup.ejb(NoteUnit.class).entities();

  @Case
  public void anEntityManagerAndDatabaseSeeAndCommitEachOthersWork() throws Exception {
    container.required(this::writeThroughBoth);
    assertThat(Notes.stored(db)).containsExactly(1, 2, 3);
    assertThat(entities.find(Note.class, 2).getId()).isEqualTo(2);
  }

  @Case
  public void aRollbackUndoesTheWorkOfBoth() throws Exception {
    container.rolledBack(this::writeThroughBoth);
    assertThat(Notes.stored(db)).isEmpty();
  }

  @Case
  public void theFirstBorrowMayComeFromTheFlushAtCommit() throws Exception {
    container.required(() -> entities.persist(new Note(1)));
    container.rolledBack(() -> Notes.add(db, 2));
    assertThat(Notes.stored(db)).containsExactly(1);
  }

  private void writeThroughBoth() {
    entities.persist(new Note(1));
    entities.flush();
    assertThat(Notes.stored(db)).containsExactly(1);
    Notes.add(db, 2);
    assertThat(entities.find(Note.class, 2)).isNotNull();
    entities.persist(new Note(3));
  }
}
