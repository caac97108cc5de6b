package dev.sluice.internal.pool;

/** Why a link was closed. */
enum Retirement {
  MAX_IDLE,
  MAX_IDLE_TIME,
  MAX_LIFETIME,
  BROKEN,
  SERVER
}
