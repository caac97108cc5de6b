package dev.sluice.it.databases.cluster;

import dev.sluice.it.scratch.Replicated;

class PostgresFaultsIT extends FaultCases {
  @Override
  Replicated create() {
    return Replicated.postgres();
  }
}
