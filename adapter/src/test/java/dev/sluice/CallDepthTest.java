package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** A reader who follows a call to the driver has few frames to keep in mind. */
public class CallDepthTest {
  /** Is called by H2, and returns how many of the adapter's frames are on the stack. */
  public static long frames() {
    return StackWalker.getInstance()
        .walk(all -> all.filter(each -> each.getClassName().contains("sluice.internal.")).count());
  }

  @Test
  void aCallReachesTheDriverInFewFrames() throws SQLException {
    try (StandaloneDatabase db = Database.open("jdbc:h2:mem:");
        Connection connection = db.getConnection()) {
      db.exec("create alias frames for '%s.frames'".formatted(getClass().getName()));
      db.exec("create table depth (n bigint)");
      db.exec("insert into depth values (frames())");
      ResultSet row = connection.prepareStatement("select n, frames() from depth").executeQuery();
      assertThat(row.next()).isTrue();
      assertThat(row.getInt(1)).as("under exec").isBetween(1, 8);
      assertThat(row.getInt(2)).as("under executeQuery").isBetween(1, 6);
    }
  }
}
