package dev.sluice.cli;

/** The command line is wrong, and no instance has been contacted. */
final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UsageException(String message) {
    super(message);
  }
}
