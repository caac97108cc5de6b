package dev.sluice.internal.jdbc;

import dev.sluice.internal.borrow.Borrow;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.sql.SQLException;

/**
 * A large object's streams, which after their borrow would reach into the next borrower's session.
 */
final class BorrowedStreams {
  private interface Io {
    int run() throws IOException;
  }

  private final Borrow borrow;

  private BorrowedStreams(Borrow borrow) {
    this.borrow = borrow;
  }

  /** Wraps {@code value} if it is a stream. */
  static Object guard(Borrow borrow, Object value) {
    BorrowedStreams streams = new BorrowedStreams(borrow);
    if (value instanceof InputStream in) {
      return streams.guard(in);
    }
    return value instanceof OutputStream out
        ? streams.guard(out)
        : value instanceof Reader in ? streams.guard(in) : value;
  }

  private int whileLeased(Io io) throws IOException {
    borrow.lock();
    try {
      borrow.checkWorks();
      return io.run();
    } catch (SQLException ended) {
      throw new IOException(ended.getMessage(), ended);
    } finally {
      borrow.unlock();
    }
  }

  /** The database has closed a stream whose borrow is over. */
  private void close(Closeable stream) throws IOException {
    if (borrow.works()) {
      whileLeased(
          () -> {
            stream.close();
            return 0;
          });
    }
  }

  private InputStream guard(InputStream in) {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return whileLeased(in::read);
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return whileLeased(() -> in.read(into, offset, length));
      }

      @Override
      public void close() throws IOException {
        BorrowedStreams.this.close(in);
      }
    };
  }

  private Reader guard(Reader in) {
    return new Reader() {
      @Override
      public int read(char[] into, int offset, int length) throws IOException {
        return whileLeased(() -> in.read(into, offset, length));
      }

      @Override
      public void close() throws IOException {
        BorrowedStreams.this.close(in);
      }
    };
  }

  private OutputStream guard(OutputStream out) {
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] from, int offset, int length) throws IOException {
        whileLeased(
            () -> {
              out.write(from, offset, length);
              return length;
            });
      }

      @Override
      public void flush() throws IOException {
        whileLeased(
            () -> {
              out.flush();
              return 0;
            });
      }

      @Override
      public void close() throws IOException {
        BorrowedStreams.this.close(out);
      }
    };
  }
}
