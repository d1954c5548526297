package labcheck;

import java.io.BufferedReader;
import java.io.IOError;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Stands in for java.io.Console, which a program has at a keyboard and not on a pipe. */
public final class Console implements java.io.Flushable {
  private final BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));

  Console() {}

  public boolean isTerminal() {
    return true;
  }

  public Charset charset() {
    return StandardCharsets.UTF_8;
  }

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

  public Console format(Locale locale, String format, Object... values) {
    System.out.printf(locale, format, values);
    return this;
  }

  public Console printf(Locale locale, String format, Object... values) {
    return format(locale, format, values);
  }

  public String readLine(Locale locale, String format, Object... values) {
    return format(locale, format, values).readLine();
  }

  public char[] readPassword(Locale locale, String format, Object... values) {
    return format(locale, format, values).readPassword();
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
