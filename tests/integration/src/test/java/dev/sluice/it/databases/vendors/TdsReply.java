package dev.sluice.it.databases.vendors;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.ByteArrayOutputStream;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The tokens of one answer in SQL Server's protocol, TDS 7.4. */
final class TdsReply {
  private static final int MORE = 0x01;
  private static final int FAILED = 0x02;
  private static final int COUNTED = 0x10;
  private static final int SELECT = 0xC1;
  private static final int INSERT = 0xC3;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final boolean isCall;

  /** Begins the answer to a batch, or to a call such as {@code sp_executesql}. */
  TdsReply(boolean isCall) {
    this.isCall = isCall;
  }

  /** Returns the answer to the first message: version 16, and no encryption. */
  static byte[] greeting() {
    return HexFormat.of().parseHex("00000b0006" + "0100110001" + "ff" + "100000000000" + "02");
  }

  /** Returns the answer to a login: a database, a collation, a packet size and the consent. */
  static byte[] welcome() {
    TdsReply reply = new TdsReply(false);
    reply.raw("e3 0500 01 01 6400 00");
    reply.raw("e3 0800 07 05 0904d00034 00");
    reply.raw("e3 0b00 04 04 3400300039003600 00");
    reply.raw("ad 0a00 01 74000004 00 10000000");
    return reply.end();
  }

  /** Returns the answer to a login that fails. */
  static byte[] refusal(int code) {
    TdsReply reply = new TdsReply(false);
    reply.error(code, "Login failed for user 'teller'.");
    return reply.end();
  }

  /** Adds the handle of a statement that {@code sp_prepexec} has prepared. */
  void handle(int handle) {
    raw("79 00000000 ac 0000 00 01 00000000 0100 26 04 04").number(handle, 4);
  }

  /** Adds a result of one row of BIGINTs. */
  void row(@Nullable Long... values) {
    raw("81").number(values.length, 2);
    for (int i = 0; i < values.length; i++) {
      raw("00000000 0100 26 08 01 6e00");
    }
    raw("d1");
    for (Long value : values) {
      if (value == null) {
        raw("00");
      } else {
        raw("08").number(value, 8);
      }
    }
    done(COUNTED, SELECT, 1);
  }

  /** Adds a result of one DATETIMEOFFSET(0). */
  void row(OffsetDateTime moment) {
    OffsetDateTime utc = moment.withOffsetSameInstant(ZoneOffset.UTC);
    raw("81 0100 00000000 0100 2b 00 01 6e00 d1 08")
        .number(utc.toLocalTime().toSecondOfDay(), 3)
        .number(utc.toLocalDate().toEpochDay() - LocalDate.of(1, 1, 1).toEpochDay(), 3)
        .number(moment.getOffset().getTotalSeconds() / 60, 2);
    done(COUNTED, SELECT, 1);
  }

  void count(long rows) {
    done(COUNTED, INSERT, rows);
  }

  void error(int code, String message) {
    raw("aa").number(14 + 2L * message.length(), 2).number(code, 4).raw("01 10");
    number(message.length(), 2).bytes.writeBytes(message.getBytes(UTF_16LE));
    raw("00 00 01000000");
    done(FAILED, 0, 0);
  }

  byte[] end() {
    raw(isCall ? "79 00000000 fe 0000 e000" : "fd 0000 0000").number(0, 8);
    return bytes.toByteArray();
  }

  private void done(int status, int command, long rows) {
    raw(isCall ? "ff" : "fd").number(status | MORE, 2).number(command, 2).number(rows, 8);
  }

  private TdsReply raw(String hex) {
    bytes.writeBytes(HexFormat.of().parseHex(hex.replace(" ", "")));
    return this;
  }

  private TdsReply number(long value, int length) {
    for (int i = 0; i < length; i++) {
      bytes.write((int) (value >> (8 * i)));
    }
    return this;
  }
}
