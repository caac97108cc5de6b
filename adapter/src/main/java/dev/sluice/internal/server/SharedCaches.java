package dev.sluice.internal.server;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.connection.Dialer;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * Keeps session values away from a pool that a persistence unit with a shared cache uses. That
 * cache answers without asking the database, so no row-level policy keeps one tenant's entities
 * from the next. The units are those in the {@code persistence.xml} files that the caller can see.
 */
final class SharedCaches {
  /** The properties, each with its value, that turn a unit's shared cache off. */
  private static final Set<String> OFF =
      Set.of(
          "jakarta.persistence.sharedcache.mode=none",
          "eclipselink.cache.shared.default=false",
          "hibernate.cache.use_second_level_cache=false");

  private final PoolName pool;

  /** The class loaders of the applications that have no such unit on the pool. */
  private final Set<ClassLoader> cleared =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  SharedCaches(PoolName pool) {
    this.pool = pool;
  }

  /** Throws if the calling application has such a unit, or its units cannot be read. */
  void check() {
    ClassLoader application = Dialer.callersLoader();
    if (cleared.contains(application)) {
      return;
    }
    try {
      for (URL file : Collections.list(application.getResources("META-INF/persistence.xml"))) {
        elements(read(file), "persistence-unit").forEach(this::check);
      }
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw new DatabaseException(
          pool.prefix() + "withSessionValues cannot read the application's persistence.xml: " + e,
          null,
          e,
          false);
    }
    cleared.add(application);
  }

  private static Element read(URL file)
      throws IOException, SAXException, ParserConfigurationException {
    DocumentBuilderFactory parsers = DocumentBuilderFactory.newDefaultNSInstance();
    parsers.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
    URLConnection connection = file.openConnection();
    // A cached jar would stay open after its application has gone.
    connection.setUseCaches(false);
    try (InputStream in = connection.getInputStream()) {
      return parsers.newDocumentBuilder().parse(in).getDocumentElement();
    }
  }

  private void check(Element unit) {
    boolean isOff =
        texts(unit, "shared-cache-mode").anyMatch("NONE"::equals)
            || elements(unit, "property")
                .map(each -> each.getAttribute("name") + "=" + each.getAttribute("value").strip())
                .anyMatch(each -> OFF.contains(each.toLowerCase(Locale.ROOT)));
    List<String> sources =
        Stream.concat(texts(unit, "jta-data-source"), texts(unit, "non-jta-data-source")).toList();
    if (sources.isEmpty() && !unit.getAttribute("transaction-type").equals("RESOURCE_LOCAL")) {
      sources = List.of("java:comp/DefaultDataSource");
    }
    if (!isOff && sources.stream().anyMatch(this::isThisPool)) {
      throw new DatabaseException(
          "%swithSessionValues is refused, since the persistence unit '%s' uses this pool, and its shared cache could give one tenant's entities to another. Add <shared-cache-mode>NONE</shared-cache-mode> to that unit."
              .formatted(pool.prefix(), unit.getAttribute("name")));
    }
  }

  @SuppressWarnings("BanJNDI") // The name is from the application's own descriptor.
  private boolean isThisPool(String name) {
    try {
      return InitialContext.doLookup(name) instanceof Database db
          && db.name().equals(pool.toString());
    } catch (NamingException | DatabaseException notAWorkingPool) {
      return false;
    }
  }

  private static Stream<String> texts(Element parent, String name) {
    return elements(parent, name).map(each -> each.getTextContent().strip());
  }

  private static Stream<Element> elements(Element parent, String name) {
    NodeList all = parent.getElementsByTagNameNS("*", name);
    return IntStream.range(0, all.getLength()).mapToObj(i -> (Element) all.item(i));
  }
}
