package dev.sluice.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.Applications;
import dev.sluice.it.appservers.Domain;
import dev.sluice.it.appservers.GlassFish;
import dev.sluice.it.appservers.Place;
import dev.sluice.it.example.QuickStartWar;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.Server;
import dev.sluice.it.payara.PoolUsers;
import dev.sluice.it.runner.Cases;
import dev.sluice.it.runner.CasesIn;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;

class GlassFishIT extends ServerContract {
  @Override
  Server start(Applications applications) throws Exception {
    return GlassFish.start("glassfish", applications);
  }

  @Override
  List<Place> places() {
    return List.of(
        Place.SERVER_LIB,
        Place.SECOND_SERVER_LIB,
        Place.NAMED_BY_APPLICATION,
        Place.EAR_LIB,
        Place.WAR_LIB);
  }

  @Override
  String driverAdvice() {
    return "the domain's lib folder";
  }

  @Test
  void aPersistenceUnitCanNameItsApplicationsPool() throws Exception {
    Domain domain = (Domain) server();
    domain.asadmin("set server.connector-service.class-loading-policy=global");
    try {
      domain.asadmin("deploy '" + QuickStartWar.writeTo(Build.scratch("glassfish-unit")) + "'");
      QuickStartWar.check(domain);
    } finally {
      domain.asadmin("set server.connector-service.class-loading-policy=derived");
    }
  }

  @Test
  void aMisspeltNameInFromPoolFailsTheDeployment() {
    Path war = Build.scratch("glassfish-misspelt").resolve("misspelt.war");
    ShrinkWrap.create(WebArchive.class)
        .addClass(PoolUsers.class)
        .as(ZipExporter.class)
        .exportTo(war.toFile());
    Domain domain = (Domain) server();
    domain.asadmin("set server.connector-service.class-loading-policy=global");
    try {
      Domain.Reply reply = domain.attempt("deploy '" + war + "'");
      assertThat(reply.succeeded()).isFalse();
      assertThat(reply.output()).contains("java:app/jdbc/shared", "jdbc/global");
    } finally {
      domain.asadmin("set server.connector-service.class-loading-policy=derived");
    }
  }

  @CasesIn("dev.sluice.it.signon")
  Stream<DynamicTest> underTheContainersSignOn(Cases cases) {
    return cases.on(new CheckClient(server()));
  }

  @CasesIn("dev.sluice.it.definitions")
  Stream<DynamicTest> whereDefinitionsShow(Cases cases) {
    return cases.on(new CheckClient(server()));
  }

  @CasesIn("dev.sluice.it.injection")
  Stream<DynamicTest> withCdi(Cases cases) {
    return cases.on(new CheckClient(server()));
  }

  @CasesIn("dev.sluice.it.domains")
  Stream<DynamicTest> inADomain(Cases cases) {
    return cases.on(new CheckClient(server()));
  }
}
