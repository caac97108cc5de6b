package dev.sluice.it.payara;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.Domain;
import dev.sluice.it.harness.Build;
import dev.sluice.it.payara.PoolEjbs.EjbUser;
import dev.sluice.it.payara.PoolEjbs.EjbWithItsOwn;
import dev.sluice.it.payara.PoolUsers.GlobalUser;
import dev.sluice.it.payara.PoolUsers.ModuleUser;
import dev.sluice.it.payara.PoolUsers.WebUser;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A name in {@code @FromPool} that is no pool's fails the deployment, and no other name does. */
class FromPoolIT extends OnPayaraServer {
  private static final String SHARED = "java:app/jdbc/shared";

  private final Path files = Build.scratch("payara-from-pool");

  @BeforeEach
  void showTheAdapterToEveryApplication() {
    deployAdapter();
    domain.asadmin("set server.connector-service.class-loading-policy=global");
  }

  @AfterEach
  void restoreClassLoading() {
    domain.asadmin("set server.connector-service.class-loading-policy=derived");
  }

  private static WebArchive war(String name, Class<?>... beans) {
    WebArchive war =
        ShrinkWrap.create(WebArchive.class, name + ".war").addAsResource(fileOf(PoolUsers.class));
    Stream.of(beans).forEach(bean -> war.addAsResource(fileOf(bean)));
    return war;
  }

  private static JavaArchive ejbs(Class<?> bean) {
    return ShrinkWrap.create(JavaArchive.class, "beans.jar")
        .addAsResource(fileOf(PoolEjbs.class))
        .addAsResource(fileOf(bean));
  }

  /** Adding the class itself would bring all of the other beans along. */
  private static String fileOf(Class<?> bean) {
    return bean.getName().replace('.', '/') + ".class";
  }

  private static WebArchive defining(String pool, WebArchive war) {
    return war.setWebXML(
        new StringAsset(
            """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <connection-factory>
                <name>%s</name>
                <interface-name>dev.sluice.Database</interface-name>
                <resource-adapter>sluice</resource-adapter>
                <property><name>url</name><value>jdbc:h2:mem:defined</value></property>
              </connection-factory>
            </web-app>
            """
                .formatted(pool)));
  }

  private static EnterpriseArchive ear(Archive<?>... modules) {
    return ShrinkWrap.create(EnterpriseArchive.class, "app.ear").addAsModules(modules);
  }

  private Domain.Reply attempt(Archive<?> archive) {
    Path file = files.resolve(archive.getName());
    archive.as(ZipExporter.class).exportTo(file.toFile(), true);
    Domain.Reply reply = domain.attempt("deploy '" + file + "'");
    if (reply.succeeded()) {
      undeploy(archive.getName().replaceFirst("\\..*", ""));
    }
    return reply;
  }

  private void assertRefused(Archive<?> archive, String name) {
    Domain.Reply reply = attempt(archive);
    assertThat(reply.succeeded()).isFalse();
    assertThat(reply.output()).contains("@FromPool(\"" + name);
  }

  private void assertDeploys(Archive<?> archive) {
    Domain.Reply reply = attempt(archive);
    assertThat(reply.succeeded()).as(reply.output()).isTrue();
  }

  @Test
  void aMisspeltNameFailsTheDeployment() {
    assertRefused(defining("java:app/jdbc/shaded", war("a", WebUser.class)), SHARED);
    assertRefused(
        defining("java:module/jdbc/owl", war("a", ModuleUser.class)), "java:module/jdbc/own");
    assertRefused(withResource("java:app/jdbc/shaded", war("a", WebUser.class)), SHARED);
    assertRefused(war("a", GlobalUser.class), "jdbc/global");
    assertRefused(ear(ejbs(EjbUser.class)), SHARED);
    assertRefused(ear(ejbs(EjbWithItsOwn.class), war("a", GlobalUser.class)), "jdbc/global");
  }

  @Test
  void aRightNameDeploysAlsoWhereTheServerBindsItLater() {
    domain.asadmin(
        "create-connector-connection-pool --raname sluice --connectiondefinition dev.sluice.Database unset");
    domain.asadmin("create-connector-resource --poolname unset jdbc/global");
    assertDeploys(defining(SHARED, war("a", WebUser.class, GlobalUser.class)));
    assertDeploys(defining("java:module/jdbc/own", war("a", ModuleUser.class)));
    assertDeploys(ear(ejbs(EjbWithItsOwn.class), war("a", GlobalUser.class)));
    assertDeploys(ear(ejbs(EjbUser.class), war("a", WebUser.class), defining(SHARED, war("z"))));
    assertDeploys(withResource(SHARED, war("a", WebUser.class)));
    assertThat(log()).doesNotContain("not as Sluice knows it");
  }

  private static WebArchive withResource(String name, WebArchive war) {
    return war.addAsWebInfResource(
        new StringAsset(
            """
                    <!DOCTYPE resources PUBLIC "-//Payara.fish//DTD Payara Server 4 Resource Definitions//EN" "payara-resources_1_6.dtd">
                    <resources>
                      <connector-connection-pool name="%1$s-pool" resource-adapter-name="sluice"
                          connection-definition-name="dev.sluice.Database"/>
                      <connector-resource jndi-name="%1$s" pool-name="%1$s-pool"/>
                    </resources>
                    """
                .formatted(name)),
        "payara-resources.xml");
  }
}
