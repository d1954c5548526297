package labcheck;

import java.io.BufferedReader;
import java.io.IOError;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;

/** Stands in for java.io.Console, which a program has at a keyboard and not on a pipe. */
public final class Console implements java.io.Flushable {
  private final BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));

  Console() {}

  public Reader reader() {
    return reader;
  }

  public PrintWriter writer() {
    return new PrintWriter(System.out, true);
  }

  public Console format(String format, Object... values) {
    System.out.printf(format, values);
    return this;
  }

  public Console printf(String format, Object... values) {
    return format(format, values);
  }

  public String readLine() {
    try {
      return reader.readLine();
    } catch (IOException error) {
      throw new IOError(error);
    }
  }

  public String readLine(String format, Object... values) {
    return format(format, values).readLine();
  }

  public char[] readPassword() {
    return readPassword("");
  }

  public char[] readPassword(String format, Object... values) {
    String line = readLine(format, values);
    return line == null ? null : line.toCharArray();
  }

  @Override
  public void flush() {
    System.out.flush();
  }
}
