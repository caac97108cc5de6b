package dev.sluice.internal.server.liberty;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.server.Internals;
import dev.sluice.internal.server.PoolDefinition;
import dev.sluice.internal.server.Refusal;
import dev.sluice.internal.server.ServerProfile;
import jakarta.resource.spi.ConnectionManager;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Open Liberty, as seen in 25.0.0.6. A shareable reference ties an entry to its method. */
public final class LibertyProfile extends ServerProfile {
  @Override
  public String whereDriversGo() {
    return "in the adapter's commonLibraryRef";
  }

  @Override
  public String whyNoneIsInUse() {
    return "Open Liberty keeps closed connections until the request ends, unless the resource reference is unshareable.";
  }

  /**
   * It would tie the transaction to the running method: it then refuses to begin a JTA transaction
   * beside it, and throws at an event from a thread of the application's own.
   */
  @Override
  protected boolean hearsOfLocalTransactions() {
    return false;
  }

  @Override
  protected boolean refusesSecondLocalResource(Refusal refusal) {
    return refusal.says("1PC");
  }

  @Override
  public String nameOf(@Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    return manager == null
        ? ""
        : Internals.orElse(
            () -> (String) call(field(manager, "connectionFactorySvc"), "getJNDIName"),
            "",
            UNNAMED);
  }

  /** Liberty only logs a property that has no setter. */
  @Override
  protected List<String> propertyNames(ConnectionManager manager) {
    return Internals.orElse(
        () ->
            ((Map<?, ?>) field(manager, "connectionFactorySvc", "properties"))
                .keySet().stream().map(Object::toString).toList(),
        List.of(),
        "refuse a pool's unknown properties");
  }

  @Override
  protected Mapping mapping(ConnectionManager manager, @Nullable PoolDefinition definition) {
    return Internals.orElse(
        () -> signsOn(manager) ? Mapping.UNSEEN : Mapping.NONE,
        Mapping.UNSEEN,
        "tell which references the container signs on");
  }

  private static boolean signsOn(ConnectionManager manager) {
    Object pool = field(manager, "connectionFactorySvc");
    Object reference = get(manager, "getCMConfigData");
    return (boolean) field(manager, "containerManagedAuth")
        && (call(pool, "getContainerAuthDataID") != null
            || call(pool, "getJaasLoginContextEntryName") != null
            || call(reference, "getLoginConfigurationName") != null
            || !((Map<?, ?>) get(reference, "getLoginConfigProperties")).isEmpty());
  }

  @Override
  protected Coordinator coordinator(
      @Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    return manager == null
        ? Coordinator.UNSEEN
        : Internals.orElse(
            () -> LibertyCoordinator.of(manager),
            Coordinator.UNSEEN,
            "bound a commit by its transaction's timeout");
  }

  @Override
  protected String whyHandlesAreTakenBack() {
    return super.whyHandlesAreTakenBack()
        + ", or when a transaction began: make the resource reference unshareable";
  }
}
