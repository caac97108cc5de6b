package dev.sluice.it.servers;

import dev.sluice.it.appservers.Applications;
import dev.sluice.it.appservers.GlassFish;
import dev.sluice.it.appservers.Liberty;
import dev.sluice.it.appservers.WildFly;
import dev.sluice.it.databases.crash.TwoPhaseTrial;
import dev.sluice.it.databases.crash.TwoPhaseTrial.LastAgents;
import dev.sluice.it.harness.Restartable;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** PostgreSQL and MariaDB under each other server's transaction manager. */
class RealDatabasesIT {
  private interface Launch {
    Restartable start(Applications applications) throws Exception;
  }

  private static void runOn(LastAgents lastAgents, Launch launch) throws Exception {
    try (TwoPhaseTrial trial = new TwoPhaseTrial();
        Restartable server = launch.start(Applications.of(trial.application(), trial.drivers()));
        Restartable secondRun = trial.run(server, lastAgents)) {
      trial.awaitAgreement();
      trial.beTheLastAgentOfAStranger(secondRun);
    }
  }

  @Test
  void onWildFly() throws Exception {
    // By default it looks every two minutes.
    runOn(
        LastAgents.REFUSED,
        applications ->
            WildFly.start(
                "wildfly-crash",
                applications,
                "-DRecoveryEnvironmentBean.periodicRecoveryPeriod=2",
                "-DRecoveryEnvironmentBean.recoveryBackoffPeriod=1",
                "-DJTAEnvironmentBean.orphanSafetyInterval=1000"));
  }

  @Test
  void onOpenLiberty() throws Exception {
    runOn(LastAgents.REFUSED, applications -> Liberty.start("liberty-crash", applications));
  }

  @Test
  void onGlassFish() throws Exception {
    runOn(LastAgents.HELD, applications -> GlassFish.start("glassfish-crash", applications));
  }

  @Test
  void onPayaraMicro7() throws Exception {
    runOn(
        LastAgents.HELD,
        applications ->
            PayaraMicro7IT.micro("payara-micro-7-crash")
                .libraries(applications.drivers().toArray(Path[]::new))
                .deploy(applications.checks())
                .startRestartable());
  }
}
