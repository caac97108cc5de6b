package dev.sluice.internal.sql;

import dev.sluice.internal.base.Bounds;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.dialect.LogPosition;
import dev.sluice.internal.lease.ConnectionHandle;
import dev.sluice.internal.lease.ConnectionHandle.Opener;
import dev.sluice.internal.lease.ConnectionSource;
import dev.sluice.internal.lease.Purpose;
import dev.sluice.internal.replicas.ReplicaRead;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The origin of the read-only view. */
final class ReplicaOrigin extends Origin.Pooled {
  private final LogPosition token;

  ReplicaOrigin(ConnectionSource primary, LogPosition token) {
    super(primary);
    this.token = token;
  }

  @Override
  <H extends ConnectionHandle> H open(
      @Nullable Credentials login,
      Opener<H> opener,
      Purpose purpose,
      Bounds bounds,
      Deadline deadline)
      throws SQLException {
    return new ReplicaRead<>(source(), token, login, opener, purpose, bounds, deadline)
        .open(() -> super.open(login, opener, purpose, bounds, deadline));
  }
}
