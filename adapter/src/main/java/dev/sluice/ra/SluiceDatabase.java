package dev.sluice.ra;

import dev.sluice.Database;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.server.EntryHandle;
import dev.sluice.internal.server.Redeployment;
import dev.sluice.internal.server.ServerPool;
import dev.sluice.internal.server.ServerProfile;
import dev.sluice.internal.server.ServerSource;
import dev.sluice.internal.sql.AbstractDatabase;
import dev.sluice.internal.sql.Origin;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import javax.naming.Reference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The connection factory that JNDI gives out. Applications know it as {@link Database}. */
public final class SluiceDatabase extends AbstractDatabase implements Serializable, Referenceable {
  private static final long serialVersionUID = 1L;

  private final SluiceManagedConnectionFactory factory;
  private final ConnectionManager manager;

  /** Made at first use, when the adapter is running. */
  private transient Origin.@Nullable Pooled origin;

  /** Null in a copy made by serialization. */
  private final transient @Nullable Redeployment redeployment;

  /** Set by the server that binds it. */
  private @Nullable Reference reference;

  SluiceDatabase(SluiceManagedConnectionFactory factory, ConnectionManager manager) {
    this.factory = factory;
    this.manager = manager;
    redeployment = new Redeployment(manager);
  }

  @Override
  protected Origin.Pooled origin() throws SQLException {
    Origin.Pooled known = origin;
    if (known == null) {
      known = new Origin.Pooled(new ServerSource(new Requests(), manager));
      origin = known;
    }
    return known;
  }

  @Override
  public Connection getConnection() throws SQLException {
    try {
      return super.getConnection();
    } catch (SQLException e) {
      return successor(e).getConnection();
    }
  }

  @Override
  public Connection getConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    try {
      return super.getConnection(user, password);
    } catch (SQLException e) {
      return successor(e).getConnection(user, password);
    }
  }

  /** Returns the data source that has taken its place, and else throws {@code failure}. */
  private DataSource successor(SQLException failure) throws SQLException {
    ServerProfile server = factory.stoppedIn();
    DataSource next =
        server == null || redeployment == null
            ? null
            : redeployment.successor(server, factory, factory.isSuspended());
    if (next == null) {
      throw failure;
    }
    return next;
  }

  /** Starts on {@code minIdleConns}. */
  void warm() {
    try {
      new ServerSource(new Requests(), manager).warm();
    } catch (SQLException notYetUsable) {
      // Its first caller starts it, or hears why.
    }
  }

  private final class Requests implements ServerSource.Factory {
    @Override
    public ServerPool pool() throws SQLException {
      return factory.pool();
    }

    @Override
    public EntryHandle allocate(ServerPool pool, @Nullable Credentials login)
        throws ResourceException {
      Request request = login == null ? Request.USUAL : new Request(login);
      return ((SluiceConnection) manager.allocateConnection(pool.factory(), request))
          .serverHandle();
    }
  }

  @Override
  public void setReference(Reference reference) {
    this.reference = reference;
  }

  @Override
  public @Nullable Reference getReference() {
    return reference;
  }

  @Override
  public String toString() {
    return factory.toString();
  }
}
