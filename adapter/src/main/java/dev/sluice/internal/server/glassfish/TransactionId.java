package dev.sluice.internal.server.glassfish;

import java.util.HexFormat;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A global transaction id of GlassFish's or Payara's, in two parts that can each name a file.
 *
 * @param run the same for all transactions that one JVM begins: its start and its server's name
 * @param number tells that run's transactions apart
 */
record TransactionId(String run, String number) {
  private static final int FORMAT = 0x4A5453;
  private static final int NUMBER_BYTES = 4;

  /** Returns null for another transaction manager's. */
  static @Nullable TransactionId of(Xid xid) {
    return of(xid.getFormatId(), xid.getGlobalTransactionId());
  }

  static @Nullable TransactionId of(int format, byte[] global) {
    return format == FORMAT && global.length >= 2 * NUMBER_BYTES ? of(global) : null;
  }

  static TransactionId of(byte[] global) {
    HexFormat hex = HexFormat.of();
    return new TransactionId(
        hex.formatHex(global, NUMBER_BYTES, global.length), hex.formatHex(global, 0, NUMBER_BYTES));
  }
}
