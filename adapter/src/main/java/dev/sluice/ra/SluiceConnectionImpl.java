package dev.sluice.ra;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.server.EntryHandle;
import dev.sluice.internal.server.PoolEntry;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The connection class of {@code ra.xml}. Not final, since a server may subclass it. */
public class SluiceConnectionImpl extends EntryHandle implements SluiceConnection {
  SluiceConnectionImpl(
      PoolEntry poolEntry,
      @Nullable Credentials login,
      boolean signedOn,
      @Nullable SQLException refusal) {
    super(poolEntry, login, signedOn, refusal);
  }

  @Override
  public SluiceConnectionImpl serverHandle() {
    return this;
  }
}
