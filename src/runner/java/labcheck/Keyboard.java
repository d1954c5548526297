package labcheck;

import java.io.IOException;
import java.io.InputStream;

/** Gives one line for each read, as a terminal does, so that a new Scanner loses no input. */
abstract class Keyboard extends InputStream {
  private byte[] line = new byte[0];
  private int next;
  private boolean closed;

  /** The next line with its line break, or null at the end of input. */
  abstract byte[] nextLine() throws IOException;

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public synchronized int read(byte[] into, int offset, int most) throws IOException {
    if (closed) {
      throw new IOException("Stream closed");
    }
    if (most > 0 && line != null && next == line.length) {
      line = nextLine();
      World.current.typeALine();
      next = 0;
    }
    if (line == null) {
      return -1;
    }
    int length = Math.min(most, available());
    System.arraycopy(line, next, into, offset, length);
    next += length;
    return length;
  }

  @Override
  public int available() {
    return line == null ? 0 : line.length - next;
  }

  @Override
  public void close() {
    closed = true;
  }
}
