package dev.sluice.it.harness;

import static java.util.stream.Collectors.joining;

import dev.sluice.cdi.PoolExtension;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.hamcrest.Matcher;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** Builds {@code checks.war}: check classes, their EJBs, and a reference to each of their pools. */
public final class CheckWar {
  private final WebArchive archive =
      ShrinkWrap.create(WebArchive.class, "checks.war")
          .addClasses(
              CheckServlet.class, Patience.class, Lookup.class, Pool.class, CapturedLog.class);
  private final Map<String, Pool> pools = new LinkedHashMap<>();
  private String lookupPrefix = "";
  private String sharingScope = "Shareable";
  private boolean oneResourceForAPool;
  private String declarations = "";

  public CheckWar() {
    libraries(Assertions.class, Awaitility.class, Matcher.class);
  }

  /** Adds classes with their nested classes. */
  public CheckWar classes(Class<?>... classes) {
    archive.addClasses(classes);
    return this;
  }

  /** Adds every class in the package of this one, but none from its subpackages. */
  public CheckWar packageOf(Class<?> member) {
    archive.addPackage(member.getPackage());
    return this;
  }

  /** Puts the jar of each class into {@code WEB-INF/lib}. */
  public CheckWar libraries(Class<?>... members) {
    for (Class<?> member : members) {
      archive.addAsLibrary(Build.jarOf(member).toFile());
    }
    return this;
  }

  /** Adds pools. One that is added twice must have the same settings. */
  public CheckWar pools(Collection<Pool> more) {
    for (Pool pool : more) {
      Pool earlier = pools.putIfAbsent(pool.name(), pool);
      if (earlier != null && !earlier.equals(pool)) {
        throw new IllegalArgumentException("Two different pools are named " + pool.name());
      }
    }
    return this;
  }

  /** The pools that the server must have before it deploys the WAR. */
  public List<Pool> pools() {
    return List.copyOf(pools.values());
  }

  /** What the server puts before a global JNDI name, such as WildFly's {@code java:/}. */
  public CheckWar lookupPrefix(String prefix) {
    lookupPrefix = prefix;
    return this;
  }

  /** For a server that cannot give a pool a second name. */
  public CheckWar oneResourceForAPool() {
    oneResourceForAPool = true;
    return this;
  }

  /** Declares every resource reference unshareable. */
  public CheckWar unshareable() {
    sharingScope = "Unshareable";
    return this;
  }

  /** For a server that does not look for CDI extensions in an adapter. */
  public CheckWar namingTheCdiExtension() {
    archive.addAsResource(
        new StringAsset(PoolExtension.class.getName() + "\n"),
        "META-INF/services/jakarta.enterprise.inject.spi.Extension");
    return this;
  }

  /** Adds elements to {@code web.xml}. */
  public CheckWar declaring(String elements) {
    declarations += elements;
    return this;
  }

  /** Adds anything else, such as a descriptor or a manifest. */
  public CheckWar with(Consumer<WebArchive> change) {
    change.accept(archive);
    return this;
  }

  public WebArchive archive() {
    archive.delete("WEB-INF/web.xml");
    return archive.setWebXML(
        new StringAsset(
            """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0"
                xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
                xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/web-app_6_0.xsd">
            %s</web-app>
            """
                .formatted(
                    pools().stream().map(this::reference).collect(joining("", "", declarations)))));
  }

  /** Writes {@code checks.war} into the directory and returns its path. */
  public Path writeTo(Path directory) {
    Path file = directory.resolve(archive.getName());
    archive().as(ZipExporter.class).exportTo(file.toFile(), true);
    return file;
  }

  private String reference(Pool pool) {
    String usual = reference(pool.jndiName(), "Container", pool.jndiName());
    String own = "jdbc/" + pool.applicationManaged();
    return pool.signOn().isEmpty()
        ? usual
        : usual + reference(own, "Application", oneResourceForAPool ? pool.jndiName() : own);
  }

  private String reference(String name, String auth, String resource) {
    return """
        <resource-ref>
          <res-ref-name>%s</res-ref-name>
          <res-type>dev.sluice.Database</res-type>
          <res-auth>%s</res-auth>
          <res-sharing-scope>%s</res-sharing-scope>
          <lookup-name>%s</lookup-name>
        </resource-ref>
        """
        .formatted(name, auth, sharingScope, lookupPrefix + resource);
  }
}
