package dev.sluice.internal.pool;

import dev.sluice.internal.driver.Credentials;
import jakarta.resource.ResourceException;
import org.jspecify.annotations.Nullable;

/** One connection factory's way into the server's pool. */
public interface Server {
  /** Calls {@code allocateConnection}, for the caller's own login if it gave one. */
  Ticket allocate(@Nullable Credentials login) throws ResourceException;

  /** Returns whether it has been given a ticket before, and so has shown whose login it brings. */
  boolean hasAllocated();
}
