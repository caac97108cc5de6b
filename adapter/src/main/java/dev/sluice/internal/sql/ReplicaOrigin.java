package dev.sluice.internal.sql;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.ConnectionHandle;
import dev.sluice.internal.borrow.ConnectionHandle.Opener;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.cluster.ReplicaRead;
import dev.sluice.internal.dialect.LogPosition;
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
      CallOptions callOptions,
      Deadline deadline)
      throws SQLException {
    return new ReplicaRead<>(source(), token, login, opener, purpose, callOptions, deadline)
        .open(() -> super.open(login, opener, purpose, callOptions, deadline));
  }
}
