package dev.sluice.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.Name;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Every setting, JMX name and recorder event of a release is still there. New ones are welcome. */
class ReleasedNamesIT {
  private static final Path RELEASED = Build.root().resolve("tests/integration/released-names.txt");

  @Test
  void noReleasedNameIsGoneOrChanged() throws Exception {
    List<Class<?>> classes =
        ReflectionSupport.findAllClassesInClasspathRoot(
            Build.jarOf(Database.class).toUri(), type -> true, name -> true);
    Set<String> built = new TreeSet<>();
    classes.stream().flatMap(ReleasedNamesIT::eventFields).forEach(built::add);
    built.addAll(settings());
    built.addAll(jmxAttributes());

    List<String> listing = Files.readAllLines(RELEASED);
    List<String> header = listing.stream().takeWhile(line -> line.startsWith("#")).toList();
    Files.write(
        Build.target().resolve(RELEASED.getFileName()),
        Stream.concat(header.stream(), built.stream()).toList());

    List<String> released = listing.subList(header.size(), listing.size());
    assertThat(released).isNotEmpty();
    assertThat(released.stream().filter(line -> !built.contains(line)))
        .as("lines of %s that no longer hold", RELEASED)
        .isEmpty();
  }

  private static Stream<String> eventFields(Class<?> type) {
    if (!Event.class.isAssignableFrom(type) || !type.isAnnotationPresent(Name.class)) {
      return Stream.empty();
    }
    EventType event = EventType.getEventType(type.asSubclass(Event.class));
    return event.getFields().stream()
        .map(f -> "jfr %s: %s is %s".formatted(event.getName(), f.getName(), f.getTypeName()));
  }

  /** The factory that the RAR's descriptor names, and each property with its setter there. */
  private static List<String> settings() throws Exception {
    List<String> lines = new ArrayList<>();
    Element descriptor;
    try (FileSystem rar = FileSystems.newFileSystem(Build.rar());
        InputStream xml = Files.newInputStream(rar.getPath("META-INF/ra.xml"))) {
      descriptor =
          DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(xml).getDocumentElement();
    }
    Class<?> factory = Class.forName(text(descriptor, "managedconnectionfactory-class"));
    lines.add("factory " + factory.getConstructor());
    NodeList properties = descriptor.getElementsByTagName("config-property");
    for (int i = 0; i < properties.getLength(); i++) {
      Element property = (Element) properties.item(i);
      String name = text(property, "config-property-name");
      Class<?> type = Class.forName(text(property, "config-property-type"));
      String setter = "set" + Character.toUpperCase(name.charAt(0)) + name.substring(1);
      lines.add(
          "setting %s: %s(%s)"
              .formatted(name, factory.getMethod(setter, type).getName(), type.getName()));
    }
    return lines;
  }

  private static String text(Element parent, String tag) {
    return parent.getElementsByTagName(tag).item(0).getTextContent().strip();
  }

  private static List<String> jmxAttributes() throws IOException, InterruptedException {
    Pool pool = Pool.h2("bank");
    CheckWar war = new CheckWar().classes(JmxNames.class).pools(List.of(pool));
    try (ServerProcess server = new PayaraMicro("release").deploy(war).start()) {
      assertThat(server.log()).containsOnlyOnce("Sluice " + Build.version() + " has started.");
      return new CheckClient(server)
          .call(Duration.ofMinutes(1), JmxNames.class, "list", pool.name())
          .lines()
          .toList();
    }
  }
}
