package labcheck;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** One run's System.out or System.err. */
final class Screen extends PrintStream {
  private final Sink sink;

  /** Where the bytes go. It takes none once it is closed. */
  abstract static class Sink extends OutputStream {
    private volatile boolean closed;

    abstract void take(byte[] bytes, int offset, int length);

    @Override
    public void write(int one) {
      write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      if (!closed) {
        take(bytes, offset, length);
      }
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  Screen(Sink sink) {
    super(sink, false, StandardCharsets.UTF_8);
    this.sink = sink;
  }

  /** Unlike close, it needs no lock, which a thread of the program's could be holding. */
  void freeze() {
    sink.close();
  }

  /** PrintStream's own print goes through three buffers, which takes longer than most programs. */
  @Override
  public void print(String text) {
    byte[] bytes = String.valueOf(text).getBytes(StandardCharsets.UTF_8);
    sink.write(bytes, 0, bytes.length);
  }

  @Override
  public void println(String text) {
    print(String.valueOf(text).concat("\n"));
  }

  @Override
  public void println() {
    print("\n");
  }
}
