package dev.sluice.cli;

/** Why a command could not do its work in one JVM. */
final class Problem extends Exception {
  private static final long serialVersionUID = 1L;

  /** The kinds of problem, with their exit codes. A wrong command line has picocli's code, 2. */
  enum Kind {
    REFUSED(1),
    UNREACHABLE(3),
    NO_SUCH_POOL(4),
    NOT_DRAINED(5);

    final int exitCode;

    Kind(int exitCode) {
      this.exitCode = exitCode;
    }
  }

  final Kind kind;

  /** The JVM, as the command line names it. */
  final String instance;

  Problem(Kind kind, String instance, String message) {
    super(message);
    this.kind = kind;
    this.instance = instance;
  }
}
