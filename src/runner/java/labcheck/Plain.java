package labcheck;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/**
 * The plain way: one run on the JVM's own main thread, class path and streams, which ends as any
 * program does. The arguments are MAIN and the program's own.
 */
public final class Plain {
  static boolean isRunning;

  private Plain() {}

  public static void main(String[] args) throws Throwable {
    isRunning = true;
    boolean mayWait = Boolean.getBoolean("labcheck.mayWait");
    String answers = System.getenv().getOrDefault("LABCHECK_ANSWERS", "");
    World.current =
        new World(System.getenv("LABCHECK_SEED"), answers, System.getenv("LABCHECK_VERSION"), mayWait);
    Sleeps.isAlone = !mayWait;
    System.setIn(new Input());
    System.err.print("\1labcheck started\n");
    java.io.PrintStream errors = System.err;
    try {
      Launcher.callMain(Class.forName(args[0]), Arrays.copyOfRange(args, 1, args.length));
    } catch (Throwable thrown) {
      Thread main = Thread.currentThread();
      boolean hasHandler = main.getUncaughtExceptionHandler() != main.getThreadGroup();
      if (!hasHandler && Thread.getDefaultUncaughtExceptionHandler() == null) {
        main.setUncaughtExceptionHandler((thread, crash) -> errors.print(Launcher.describe(crash)));
      }
      throw thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
    }
  }

  private static final class Input extends Keyboard {
    @Override
    byte[] nextLine() throws IOException {
      return Wire.readLine();
    }
  }
}
