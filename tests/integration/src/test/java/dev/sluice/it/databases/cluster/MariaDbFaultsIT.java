package dev.sluice.it.databases.cluster;

import dev.sluice.it.scratch.Replicated;

class MariaDbFaultsIT extends FaultCases {
  @Override
  Replicated create() {
    return Replicated.mariaDb();
  }
}
