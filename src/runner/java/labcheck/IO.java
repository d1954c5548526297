package labcheck;

/** Stands in for Java 25's java.lang.IO, which would keep the first run's input for all the rest. */
public final class IO {
  private static World world;
  private static Console console;

  private IO() {}

  public static void print(Object value) {
    System.out.print(value);
  }

  public static void println(Object value) {
    System.out.println(value);
  }

  public static void println() {
    System.out.println();
  }

  public static synchronized String readln() {
    if (world != World.current) {
      world = World.current;
      console = new Console();
    }
    return console.readLine();
  }

  public static String readln(String prompt) {
    print(prompt);
    return readln();
  }
}
