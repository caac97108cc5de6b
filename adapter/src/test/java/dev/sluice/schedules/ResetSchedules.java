package dev.sluice.schedules;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sessions that a worker resets. The worker runs on the thread that has closed the connection. */
class ResetSchedules {
  private static Connection dirty(World world) throws SQLException {
    Connection connection = world.db.getConnection();
    connection.setHoldability(ResultSet.CLOSE_CURSORS_AT_COMMIT);
    return connection;
  }

  @Test
  void aWaiterGetsTheSessionOnlyOnceItIsClean() throws Exception {
    Race.of(world -> List.of(dirty(world)::close, () -> world.borrowToWriteAfterwards("a")))
        .explore(200, "a");
  }

  /** The caller has its slot at once, and so may wait for the reset or log in. */
  @Test
  void aCallerBesideAResetGetsACleanSession() throws Exception {
    Race.of(
            world -> {
              world.allowSessions(2);
              world.db.setMaxOpenConns(2);
              return List.of(dirty(world)::close, () -> world.borrowToWriteAfterwards("a"));
            })
        .explore(300, "a");
  }

  @Test
  void aResetOnAThreadOfItsOwnWakesTheNextBorrower() throws Exception {
    Race.of(
            world -> {
              Connection connection = dirty(world);
              world.background.useThreads(true);
              return List.of(connection::close, () -> world.borrowToWriteAfterwards("a"));
            })
        .explore(200, "a");
  }

  @Test
  void aResetThatFailsMakesRoomForTheWaiter() throws Exception {
    Race.of(
            world -> {
              Connection connection = dirty(world);
              world.database.refusesResets = true;
              return List.of(connection::close, () -> world.borrowToWriteAfterwards("a"));
            })
        .explore(200, "a");
  }

  @ParameterizedTest
  @EnumSource
  void noSessionOutlastsAChangeDuringItsReset(Change change) throws Exception {
    Race.of(world -> change.against(dirty(world)::close, world)).explore(150, "");
  }

  @Test
  void noSessionOutlastsAnUndeploymentDuringItsReset() throws Exception {
    Race.of(world -> List.of(dirty(world)::close, world::undeploy)).explore(200, "");
  }
}
