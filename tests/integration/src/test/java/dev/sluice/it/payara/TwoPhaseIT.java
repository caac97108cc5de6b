package dev.sluice.it.payara;

import dev.sluice.it.databases.crash.TwoPhaseTrial;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import org.junit.jupiter.api.Test;

class TwoPhaseIT extends OnPayaraServer {
  @Test
  void bothDatabasesAgreeAfterLostMessagesAndACrash() throws Exception {
    try (TwoPhaseTrial trial = new TwoPhaseTrial()) {
      CheckWar application = trial.application();
      deployAdapter();
      for (Pool pool : application.pools()) {
        domain.create(pool);
      }
      deploy(application.writeTo(Build.scratch("two-phase")));
      try {
        trial.run(domain, TwoPhaseTrial.LastAgents.HELD);
        trial.awaitAgreement();

        trial.beTheLastAgentOfAStranger(domain);
      } finally {
        undeployEverything();
        // Undeploying an adapter deletes only one of its pools.
        application
            .pools()
            .forEach(
                pool ->
                    domain.attempt(
                        "delete-connector-connection-pool --cascade=true "
                            + pool.name()
                            + "-pool"));
      }
    }
  }
}
