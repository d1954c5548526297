package labcheck;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** The process's real standard input and output, on which labcheck's lines come and go. */
final class Wire {
  private static final InputStream IN =
      new BufferedInputStream(new FileInputStream(FileDescriptor.in), 1 << 16);
  private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);
  private static final byte[] HELD = new byte[1 << 15];
  private static int held;

  private Wire() {}

  /** The next line with its line break, or null at the end. */
  static byte[] readLine() throws IOException {
    return readLine(Integer.MAX_VALUE);
  }

  /** The same, but it stops after {@code most} bytes. */
  static byte[] readLine(int most) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = IN.read(); next >= 0; next = IN.read()) {
      line.write(next);
      if (next == '\n' || line.size() == most) {
        break;
      }
    }
    return line.size() == 0 ? null : line.toByteArray();
  }

  /** The words of the next line. The process ends when labcheck has gone. */
  static String[] readWords() throws IOException {
    byte[] line = readLine();
    if (line == null) {
      Runtime.getRuntime().halt(0);
    }
    return new String(line, 0, line.length - 1, StandardCharsets.UTF_8).split(" ", -1);
  }

  static synchronized void write(byte[] bytes, int offset, int length) {
    while (length > 0) {
      int taken = Math.min(length, HELD.length - held);
      System.arraycopy(bytes, offset, HELD, held, taken);
      held += taken;
      offset += taken;
      length -= taken;
      if (held == HELD.length) {
        flush();
      }
    }
  }

  static synchronized void send(String line) {
    byte[] bytes = (line + "\n").getBytes(StandardCharsets.UTF_8);
    write(bytes, 0, bytes.length);
    flush();
  }

  /** A line for service.rs. */
  static void reply(String kind, String... words) {
    StringBuilder line = new StringBuilder("\1labcheck ").append(kind);
    for (String word : words) {
      line.append(' ').append(encode(word.getBytes(StandardCharsets.UTF_8)));
    }
    send(line.toString());
  }

  static synchronized void flush() {
    try {
      if (held > 0 && FileDescriptor.out.valid()) {
        OUT.write(HELD, 0, held);
      }
    } catch (IOException gone) {
      Runtime.getRuntime().halt(1);
    }
    held = 0;
  }

  static String encode(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  static String decode(String word) {
    return new String(Base64.getDecoder().decode(word), StandardCharsets.UTF_8);
  }
}
