package dev.sluice.internal.borrow;

/** What a handle is to its caller. */
public enum Purpose {
  CALL("a running", "call"),
  ROWS("open", "Rows"),
  TX("a", "Tx"),
  CONN("a", "Conn"),
  JDBC("a", "java.sql.Connection");

  final String description;
  private final String noun;

  Purpose(String article, String noun) {
    this.description = article + " " + noun;
    this.noun = noun;
  }

  public String noun() {
    return noun;
  }
}
