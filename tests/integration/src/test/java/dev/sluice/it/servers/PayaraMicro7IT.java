package dev.sluice.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.Applications;
import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.appservers.Place;
import dev.sluice.it.example.QuickStartWar;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.Server;
import dev.sluice.it.runner.Cases;
import dev.sluice.it.runner.CasesIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;

class PayaraMicro7IT extends ServerContract {
  @Override
  Server start(Applications applications) throws IOException {
    PayaraMicro micro = micro("payara-micro-7");
    // Micro cannot deploy an EAR.
    Path probe =
        Applications.writeWar(applications.probe(), micro.directory(), Applications.PROBE_ROOT);
    return micro
        .libraries(Place.SERVER_LIB.writeTo(micro.directory()))
        .deploy(applications.checks())
        .pools(applications.probe().pools())
        .deploy(probe)
        .deploy(QuickStartWar.writeTo(micro.directory()))
        .start();
  }

  @Override
  List<Place> places() {
    return List.of(Place.SERVER_LIB, Place.WAR_LIB);
  }

  @Override
  String driverAdvice() {
    return "--addLibs";
  }

  @CasesIn("dev.sluice.it.servers.payara7")
  Stream<DynamicTest> onPayara7(Cases cases) {
    return cases.on(new CheckClient(server()));
  }

  @Test
  void aPersistenceUnitCanNameItsApplicationsPool() throws Exception {
    QuickStartWar.check(server());
  }

  static PayaraMicro micro(String name) {
    return new PayaraMicro(name)
        .jar(Build.target().resolve("servers/payara-micro-7.jar"))
        .jdk(jdk25());
  }

  static Path jdk25() {
    String advice = "Set the environment variable JDK25_HOME to the directory of a JDK 25";
    String home = System.getenv("JDK25_HOME");
    assertThat(home).withFailMessage(advice).isNotBlank();
    Path release = Path.of(home.strip(), "release");
    assertThat(release).as(advice).content().contains("JAVA_VERSION=\"25");
    return release.getParent();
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
