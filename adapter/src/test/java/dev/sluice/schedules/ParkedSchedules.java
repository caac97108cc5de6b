package dev.sluice.schedules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The fast path of a pool without a server, which parks a connection together with its slot. */
class ParkedSchedules {
  @Test
  void aConnectionThatIsParkedAsACallerQueuesReachesThatCaller() throws Exception {
    Race.of(
            world -> {
              world.doWithoutServer();
              Conn held = world.db.conn();
              return List.of(held::close, () -> world.borrowToWriteAfterwards("a"));
            })
        .explore(200, "a");
  }

  @Test
  void twoCallersNeverShareAParkedConnection() throws Exception {
    Race.of(
            world -> {
              world.doWithoutServer();
              Step borrow = () -> world.db.conn().close();
              return List.of(borrow, borrow);
            })
        .explore(400, "");
  }

  /** Reading the counters unparks, as each tick does. There is room for a needless login. */
  @Test
  void aCallerBesideAnUnparkingDoesNotLogIn() throws Exception {
    Race.of(
            world -> {
              world.db.setMaxOpenConns(2);
              world.doWithoutServer();
              return List.of(world.db::stats, () -> world.borrowToWriteAfterwards("a"));
            })
        .explore(200, "a");
  }

  @Test
  void aCallerBesideAnUnparkingDoesNotCountAsWaiting() throws Exception {
    Race.of(
            world -> {
              Database db = world.doWithoutServer();
              world.afterwards(() -> assertThat(db.stats().waitCount()).isZero());
              return List.of(db::stats, () -> world.borrowToWriteAfterwards("a"));
            })
        .explore(200, "a");
  }

  @ParameterizedTest
  @EnumSource
  void noConnectionStaysParkedPastAChange(Change change) throws Exception {
    Race.of(world -> change.against(world.doWithoutServer().conn()::close, world)).explore(150, "");
  }
}
