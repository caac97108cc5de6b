package dev.sluice.it.payara;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A page under {@code docs}, as something to run. */
final class Manual {
  private final String text;

  Manual(String page) throws IOException {
    text = Files.readString(Build.root().resolve("docs").resolve(page));
  }

  /** Takes only the section under that heading, up to the next heading that is as high. */
  Manual(String page, String heading) throws IOException {
    Matcher section =
        Pattern.compile("(?ms)^(#+) " + Pattern.quote(heading) + "$(.*?)(?=^(?!\\1#)#+ |\\z)")
            .matcher(new Manual(page).text);
    assertThat(section.find()).as("the section %s", heading).isTrue();
    text = section.group(2);
  }

  /** Its commands for asadmin and for Sluice's command line in order, each with its program. */
  List<String> script() {
    return text.replace("\\\n", " ")
        .lines()
        .filter(line -> line.matches("(asadmin|sluice) .*"))
        .toList();
  }

  /** Its asadmin commands in order, less the program's name. */
  List<String> commands() {
    return script().stream()
        .filter(line -> line.startsWith("asadmin "))
        .map(line -> line.substring("asadmin ".length()))
        .toList();
  }

  /** Its first block of properties. */
  String properties() {
    return block("properties");
  }

  /** Its first block in that language. */
  String block(String language) {
    return blocks(language).get(0);
  }

  /** Its blocks in that language, of which there must be one at least. */
  List<String> blocks(String language) {
    List<String> blocks =
        Pattern.compile("(?s)```" + language + "\n(.*?)```")
            .matcher(text)
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(blocks).as("the blocks of %s", language).isNotEmpty();
    return blocks;
  }

  /** The blocks that follow words such as "Save this as `pom.xml`:", by their file names. */
  Map<String, String> files() {
    return Pattern.compile("(?s)as\\s`([^`]+)`:\n\n```\\w+\n(.*?)```")
        .matcher(text)
        .results()
        .collect(toMap(file -> file.group(1), file -> file.group(2)));
  }
}
