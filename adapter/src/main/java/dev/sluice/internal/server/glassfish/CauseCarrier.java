package dev.sluice.internal.server.glassfish;

import jakarta.resource.spi.LocalTransactionException;
import java.sql.SQLException;

/**
 * Carries a local transaction's failure past GlassFish and Payara, as seen in 6 and 7. They keep
 * only the text of what a commit throws, and nothing of what a rollback does. But their manager
 * passes on what is thrown as they take that text. Where this stops matching, the text is all that
 * arrives.
 */
final class CauseCarrier extends LocalTransactionException {
  private static final long serialVersionUID = 1L;

  private final RuntimeException carried;

  CauseCarrier(SQLException failure, RuntimeException carried) {
    super(failure.getMessage(), failure);
    this.carried = carried;
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // Its one job.
  public String toString() {
    if (StackWalker.getInstance()
        .walk(frames -> frames.skip(1).limit(1).anyMatch(CauseCarrier::dropsTheCause))) {
      throw carried;
    }
    return super.toString();
  }

  private static boolean dropsTheCause(StackWalker.StackFrame frame) {
    return frame.getClassName().equals("com.sun.enterprise.resource.ConnectorXAResource")
        && frame.getMethodName().equals("handleResourceException");
  }
}
