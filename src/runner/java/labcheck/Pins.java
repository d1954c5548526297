package labcheck;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * The library's methods that patch.rs sends here. The stand-in for an instance method takes the
 * object as its first argument.
 */
public final class Pins {
  private Pins() {}

  public static double random() {
    return World.current.shared.nextDouble();
  }

  public static void shuffle(List<?> list) {
    Collections.shuffle(list, World.current.shared);
  }

  public static UUID randomUUID() {
    return new UUID(World.current.draw(), World.current.draw());
  }

  public static long currentTimeMillis() {
    return World.current.clock(1_000_000);
  }

  public static long nanoTime() {
    return World.current.clock(1);
  }

  public static void sleep(long milliseconds) throws InterruptedException {
    sleep(milliseconds, 0);
  }

  public static void sleep(long milliseconds, int nanoseconds) throws InterruptedException {
    if (milliseconds < 0 || nanoseconds < 0 || nanoseconds > 999_999) {
      // The real method throws the usual exception for these arguments.
      Thread.sleep(milliseconds, nanoseconds);
    }
    Sleeps.sleep(Math.min(milliseconds, Long.MAX_VALUE >> 22) * 1_000_000 + nanoseconds);
  }

  public static void sleep(Duration length) throws InterruptedException {
    sleep(Math.max(0, length.toMillis()));
  }

  public static void sleep(TimeUnit unit, long length) throws InterruptedException {
    sleep(Math.max(0, unit.toMillis(length)));
  }

  public static void exit(int status) {
    exit(Runtime.getRuntime(), status);
  }

  public static void exit(Runtime runtime, int status) {
    if (Plain.isRunning) {
      runtime.exit(status);
    }
    Host.exit(status);
  }

  public static void halt(Runtime runtime, int status) {
    if (Plain.isRunning) {
      runtime.halt(status);
    }
    Host.exit(status);
  }

  public static String getenv(String name) {
    return name.equals("LABCHECK_SEED") ? World.current.seed : System.getenv(name);
  }

  public static Console console() {
    return new Console();
  }
}
