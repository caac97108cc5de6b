package dev.sluice.internal.server;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.jta.Recovery;
import dev.sluice.internal.pool.Pool;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.List;
import java.util.regex.Pattern;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * How an application server behaves. This class is what the Connectors specification promises; a
 * subclass holds one server's ways.
 */
public class ServerProfile implements Pool.Hints {
  /** What Sluice cannot do if {@link #nameOf} fails. */
  protected static final String UNNAMED = "name a pool as the server does; set its name property";

  private static final Pattern SERVERS_CLASSES =
      Pattern.compile(
          "(org\\.glassfish|fish\\.payara|org\\.jboss|org\\.wildfly|com\\.ibm|io\\.openliberty|org\\.apache\\.catalina)\\..*");

  @Override
  public String whereDriversGo() {
    return "where the adapter can see it";
  }

  @Override
  public final boolean isServers(String className) {
    return SERVERS_CLASSES.matcher(className).matches();
  }

  /** Says why the server may take back a handle that is still open. */
  protected String whyHandlesAreTakenBack() {
    return "it was still open when its request or transaction ended";
  }

  /**
   * Returns the server's definition of the pool that {@code factory} was made for, if it shows it.
   *
   * @param manager that of a lookup, or null if the factory has served none
   */
  public @Nullable PoolDefinition definitionOf(
      ManagedConnectionFactory factory, @Nullable ConnectionManager manager) {
    return null;
  }

  /** Returns the server's name for a pool, or the empty string if it does not show that. */
  public String nameOf(@Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    return "";
  }

  /** Returns the names of the pool's properties, where only {@code manager} shows them. */
  protected List<String> propertyNames(ConnectionManager manager) {
    return List.of();
  }

  /** Whether the server gives a reference's callers logins other than the pool's own. */
  public enum Mapping {
    NONE,
    /** It may, so only the server can tell each time. */
    BY_CALLER,
    /** The logins that it has given so far must tell. */
    UNSEEN
  }

  protected Mapping mapping(ConnectionManager manager, @Nullable PoolDefinition definition) {
    return Mapping.UNSEEN;
  }

  /**
   * Returns what the server shows of the calling thread's transaction, for one pool's part in it.
   */
  protected Coordinator coordinator(
      @Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    return Coordinator.UNSEEN;
  }

  /** Hears that the adapter has started. */
  public void start(Scheduler scheduler) {}

  /** Hears that the adapter has ended every borrow. */
  public void stop() {}

  /**
   * Returns what to run at each lookup of an XA pool, so that it finishes the branches that a crash
   * has left and the server would not.
   */
  public Runnable leftoversOf(JdbcCall<Lender> pool) {
    return () -> {};
  }

  /**
   * Returns whether the server's own recovery may be shown this prepared branch. If not, the branch
   * is Sluice's to finish, or a person's.
   */
  public boolean leavesToServer(Xid xid, Recovery recovery) {
    return true;
  }

  /** Returns false if {@code manager} is for a resource that is declared non-transactional. */
  protected boolean isTransactional(ConnectionManager manager) {
    return true;
  }

  /** Returns whether the server ties what {@code manager} lends to the borrowing component. */
  protected boolean tracksHandles(ConnectionManager manager) {
    return false;
  }

  /** Returns what equals the running component, where the server {@link #tracksHandles}. */
  protected @Nullable Object component() {
    return null;
  }

  /** Returns the server's record of the call that is running in a component, if it shows that. */
  protected @Nullable Object invocation() {
    return null;
  }

  /** Names the bean of that call, if it is of a kind that is pooled and is now back in its pool. */
  protected @Nullable String idleBeanOf(Object invocation) {
    return null;
  }

  /** Returns whether to tell the server of the transactions that the application runs itself. */
  protected boolean hearsOfLocalTransactions() {
    return true;
  }

  /** A call of {@code allocateConnection}. */
  public interface Allocation {
    Object run() throws ResourceException;
  }

  /**
   * Runs it so that the handle is enlisted just if {@code enlisted}, where that can be arranged.
   */
  protected Object allocate(Allocation allocation, boolean enlisted) throws ResourceException {
    return allocation.run();
  }

  /** Returns whether {@link #allocateApart} works for the calling thread. */
  protected boolean allocatesApart() {
    return false;
  }

  /** Runs it so that the handle is not enlisted, though the thread has a transaction. */
  protected Object allocateApart(ConnectionManager manager, Allocation allocation)
      throws ResourceException {
    return allocation.run();
  }

  /** Asks the server to enlist an entry that it lent before the transaction began, if it will. */
  protected void enlistLate(ConnectionManager manager, ManagedConnection entry)
      throws ResourceException {}

  /** Returns whether it has refused a local resource because the transaction has one. */
  protected boolean refusesSecondLocalResource(Refusal refusal) {
    return refusal.says("local resource");
  }

  /** Returns for how many nanoseconds a stop of the adapter lets open work go on. */
  public long graceAtStop() {
    return 0;
  }

  /** Says why a reference to a stopped adapter gives no connection, and what to do. */
  public String whyStopped() {
    return "the adapter was stopped, as when sluice.rar is deployed again, and this reference still leads to it. "
        + stepAfterStop();
  }

  protected String stepAfterStop() {
    return "Once an adapter runs, restart the application.";
  }

  /**
   * Returns the factory that now serves {@code manager}'s resource, where that may be one of a
   * later deployment of the adapter.
   */
  protected @Nullable ManagedConnectionFactory factoryBehind(ConnectionManager manager) {
    return null;
  }

  /** Returns whether an interrupt ended the wait. */
  protected boolean isInterrupt(Refusal refusal) {
    return refusal.has(InterruptedException.class)
        || (refusal.waited() > 0 && refusal.says("nterrupted"));
  }

  /** Returns whether the refusal is worth another try, since the server is rebuilding the pool. */
  protected boolean isRebuilding(Refusal refusal, boolean poolIsInFlux) {
    return false;
  }
}
