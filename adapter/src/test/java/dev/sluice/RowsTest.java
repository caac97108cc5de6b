package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowsTest extends OnFakeServer {
  private static final String FAILS_AT_FIVE = "select 10 / (5 - x) from system_range(1, 9)";

  @Test
  void rowsReturnTheirConnectionAtTheLastRow() {
    Rows rows = db.query("select id, owner_name from account order by id");
    assertThat(rows.columns()).extracting(Column::label).containsExactly("ID", "OWNER_NAME");
    assertThatThrownBy(() -> rows.get(1, int.class)).hasMessageContaining("Call next() first");
    assertThat(rows.next()).isTrue();
    assertThat(rows.get("ownerName", String.class)).isEqualTo("ada");
    assertThat(rows.next()).isTrue();
    assertThat(db.stats().inUse()).isOne();
    assertThat(rows.next()).isFalse();
    assertThat(db.stats().inUse()).isZero();
    assertThat(rows.next()).isFalse();
  }

  @Test
  void rowsAreMadeAsTheyAreReadAndEndAtAnError() {
    Rows rows = db.query(FAILS_AT_FIVE);
    assertThat(rows.next()).isTrue();
    assertThatThrownBy(
            () -> {
              while (rows.next()) {}
            })
        .hasMessageContaining("Division by zero");
    assertThat(db.stats().inUse()).isZero();
  }

  @Test
  void aLoopDoesNotSeeItsOwnWrites() {
    List<Integer> seen = new ArrayList<>();
    try (Conn conn = db.conn();
        Rows rows = conn.query("select id from account order by id")) {
      while (rows.next() && seen.size() < 9) {
        conn.exec("insert into account(balance) values (0)");
        seen.add(rows.get(1, int.class));
      }
    }
    assertThat(seen).containsExactly(1, 2);
  }

  @Test
  void aWriteInTheLoopStaysWhenTheRowsFailLater() {
    try (Conn conn = db.conn();
        Rows rows = conn.query(FAILS_AT_FIVE)) {
      assertThatThrownBy(
              () -> {
                while (rows.next()) {
                  conn.exec("update account set balance = balance + 1 where id = 1");
                }
              })
          .hasMessageContaining("Division by zero");
    }
    assertThat(balance(1)).isEqualTo(104);
  }

  @Test
  void closingAConnClosesWhatWasOpenedFromIt() {
    Conn conn = db.conn();
    Rows rows = conn.query("select id from account");
    Stmt stmt = conn.prepare("select 1");
    conn.withTimeout(Duration.ofMinutes(1)).close();
    assertThatThrownBy(rows::next).isInstanceOf(HandleClosedException.class);
    assertThatThrownBy(stmt::exec).isInstanceOf(HandleClosedException.class);
    assertThatThrownBy(conn::ping)
        .isInstanceOf(HandleClosedException.class)
        .hasMessageContaining("this Conn is closed");
  }
}
