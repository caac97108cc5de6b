package dev.sluice.it.databases.cluster;

import dev.sluice.it.scratch.Replicated;

class MySqlFaultsIT extends FaultCases {
  @Override
  Replicated create() {
    return Replicated.mySql();
  }
}
