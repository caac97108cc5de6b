package dev.sluice.ra;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.container.Permit;
import dev.sluice.internal.container.ServerTicket;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The connection class of {@code ra.xml}. Not final, since a server may subclass it. */
public class ServerHandle extends ServerTicket implements SluiceConnection {
  ServerHandle(
      Permit permit,
      @Nullable Credentials login,
      boolean signedOn,
      @Nullable SQLException refusal) {
    super(permit, login, signedOn, refusal);
  }

  @Override
  public ServerHandle serverHandle() {
    return this;
  }
}
