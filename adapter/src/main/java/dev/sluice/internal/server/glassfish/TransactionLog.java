package dev.sluice.internal.server.glassfish;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Reads the transaction log of GlassFish and Payara, and never writes it. The server's own reader
 * will not do: it merges the records of different runs whose transactions have the same number.
 *
 * <p>The log is a chain of records through numbered files. A control file has the place of the
 * oldest, the tail, and of one that is known to have been written, the head. At a keypoint the
 * server writes its open transactions again and moves the tail past all else.
 *
 * @param tail as {@link #tailIn} gives it
 * @param commits for each run, the numbers of the transactions that it decided to commit
 * @param runs those with a record that no keypoint has copied, so that none has followed their end
 */
record TransactionLog(long tail, Map<String, Set<String>> commits, Set<String> runs) {
  /** A place is a file's number in its high half, and an offset in its low half. */
  private static final long FIRST = 1L << 32;

  private static final long NOWHERE = 0;
  private static final int CONTROL = 24;
  private static final int HEADER = 32;
  private static final int ENDING = 8;
  private static final int FILES = 36 * 36 * 36;

  // The kinds of record.
  private static final int NORMAL = 0;
  private static final int COPIED = 3;
  private static final int LINK = 65536;

  /**
   * The state that the server forces to disk once every branch is prepared, and is its decision.
   */
  private static final int ALL_PREPARED = 1 << 3;

  /** Returns the place of the oldest record, which only a keypoint moves. */
  static long tailIn(Path directory) throws IOException {
    return control(directory).getLong(8);
  }

  private static ByteBuffer control(Path directory) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(directory.resolve("control"))) {
      bytes = in.readNBytes(CONTROL);
    } catch (NoSuchFileException nothingLoggedYet) {
      bytes = new byte[0];
    }
    ByteBuffer control = ByteBuffer.wrap(Arrays.copyOf(bytes, CONTROL)).order(LITTLE_ENDIAN);
    return control.getLong(8) == NOWHERE ? control.putLong(8, FIRST) : control;
  }

  /** Reads it all, or throws if anything is not as Sluice knows it. */
  static TransactionLog read(Path directory) throws IOException {
    ByteBuffer control = control(directory);
    TransactionLog log = new TransactionLog(control.getLong(8), new HashMap<>(), new HashSet<>());
    long head = control.getLong(0);
    try {
      if (head != NOWHERE && log.readChain(directory) <= head) {
        throw new IOException("Its records end before the last that is known to be written.");
      }
    } catch (RuntimeException e) {
      throw new IOException("A record has a form that Sluice does not know.", e);
    }
    return log;
  }

  /** Returns the place after the last whole record. A crash may have torn the one there. */
  private long readChain(Path directory) throws IOException {
    ByteBuffer file = file(directory, tail);
    for (long place = tail; ; ) {
      int at = (int) place;
      if (at + HEADER > file.limit() || file.getLong(at + 4) != place) {
        return place;
      }
      int kind = file.getInt(at);
      long next = file.getLong(at + 20);
      int length = file.getInt(at + 28);
      if (kind == LINK) {
        file = file(directory, next);
      } else if (at + HEADER + length + ENDING > file.limit()
          || file.getLong(at + HEADER + length) != place) {
        return place;
      } else if (kind == NORMAL || kind == COPIED) {
        readRecord(file.slice(at + HEADER, length), kind);
      }
      if (next <= place) {
        throw new IOException("Its records run backwards.");
      }
      place = next;
    }
  }

  private static ByteBuffer file(Path directory, long place) throws IOException {
    String number = Long.toString(FILES + (place >>> 32) % FILES, 36).substring(1);
    return ByteBuffer.wrap(
            Files.readAllBytes(directory.resolve("extent." + number.toUpperCase(Locale.ROOT))))
        .order(LITTLE_ENDIAN);
  }

  /**
   * A record has named sections. Only a transaction's first has its id, and with it the decision.
   */
  private void readRecord(ByteBuffer record, int kind) throws IOException {
    TransactionId id = null;
    int states = 0;
    record.position(Long.BYTES);
    for (int sections = record.getChar(); sections > 0; sections--) {
      int nameLength = record.getChar();
      if (nameLength > 0) {
        int objects = record.getChar();
        int data = record.getChar();
        String section = new String(take(record, nameLength), US_ASCII);
        for (int i = 0; i < objects + data; i++) {
          byte[] item = take(record, record.getChar());
          if (i >= objects && section.equals("TS")) {
            states |= ByteBuffer.wrap(item).getChar();
          } else if (i == objects && section.equals("SI")) {
            id =
                TransactionId.of(
                    ByteBuffer.wrap(item).order(LITTLE_ENDIAN).getInt(),
                    Arrays.copyOfRange(item, 8, item.length));
          }
        }
      }
    }
    if (record.hasRemaining()) {
      throw new IOException("A record is longer than its sections.");
    }
    if (id != null && (states & ALL_PREPARED) != 0) {
      commits.computeIfAbsent(id.run(), run -> new HashSet<>()).add(id.number());
    }
    if (id != null && kind == NORMAL) {
      runs.add(id.run());
    }
  }

  private static byte[] take(ByteBuffer record, int length) {
    byte[] bytes = new byte[length];
    record.get(bytes);
    return bytes;
  }
}
