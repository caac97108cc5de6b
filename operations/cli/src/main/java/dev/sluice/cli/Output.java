package dev.sluice.cli;

import com.google.gson.GsonBuilder;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints pools, as {@link RemotePool#read} gives them, for people or for scripts. */
final class Output {
  /** The attributes in the table of pools. */
  static final List<String> OVERVIEW =
      List.of(
          "instance",
          "name",
          "state",
          "limit",
          "open",
          "inUse",
          "idle",
          "waiting",
          "timeouts",
          "oldestHoldMillis",
          "version");

  /** The attributes in the table after a change of limits. */
  static final List<String> LIMITS =
      List.of(
          "instance",
          "name",
          "maxOpenConns",
          "maxIdleConns",
          "connMaxIdleTimeMillis",
          "connMaxLifetimeMillis",
          "limitReason");

  private Output() {}

  static void json(PrintWriter out, List<Map<String, Object>> pools, List<Problem> problems) {
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("pools", pools);
    document.put("problems", problems.stream().map(Output::fields).toList());
    out.println(
        new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(document));
  }

  private static Map<String, Object> fields(Problem problem) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("instance", problem.instance);
    fields.put("exitCode", problem.kind.exitCode);
    fields.put("message", problem.getMessage());
    return fields;
  }

  /** Prints one row for each pool. */
  static void table(PrintWriter out, List<Map<String, Object>> pools, List<String> columns) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(columns.stream().map(Output::heading).toList());
    pools.forEach(pool -> rows.add(columns.stream().map(name -> cell(pool, name)).toList()));
    print(out, rows);
  }

  /** Prints every attribute of each pool, with its holders and call sites last. */
  static void details(PrintWriter out, List<Map<String, Object>> pools) {
    for (Map<String, Object> pool : pools) {
      print(
          out,
          pool.keySet().stream()
              .filter(name -> !(pool.get(name) instanceof List<?>))
              .map(name -> List.of(name, cell(pool, name)))
              .toList());
      pool.forEach(
          (name, value) -> {
            if (value instanceof List<?> lines) {
              out.printf("%n%s%n", heading(name));
              (lines.isEmpty() ? List.of("none") : lines)
                  .forEach(line -> out.println("  " + printable(line)));
            }
          });
      out.println();
    }
  }

  private static String heading(String attribute) {
    return attribute.replace("Millis", "Ms").replaceAll("(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
  }

  private static String cell(Map<String, Object> pool, String attribute) {
    boolean isAuto = pool.getOrDefault(attribute + "Auto", false).equals(true);
    return printable(pool.getOrDefault(attribute, "-")) + (isAuto ? " (auto)" : "");
  }

  /** Names and SQL come from the application, and must not steer the terminal. */
  static String printable(Object value) {
    return value.toString().replaceAll("\\p{Cc}+", " ");
  }

  private static void print(PrintWriter out, List<List<String>> rows) {
    StringBuilder format = new StringBuilder();
    for (int i = 0; i < rows.get(0).size(); i++) {
      int column = i;
      format
          .append("%-")
          .append(rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow() + 2)
          .append('s');
    }
    rows.forEach(row -> out.println(format.toString().formatted(row.toArray()).stripTrailing()));
  }
}
