package labcheck;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** The library's methods that patch.rs sends here. One on an object takes that object first. */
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

  public static Instant instantNow() {
    return Instant.ofEpochSecond(0, nanoTime());
  }

  public static LocalDateTime dateTimeNow() {
    return LocalDateTime.ofInstant(instantNow(), ZoneOffset.UTC);
  }

  public static LocalTime timeNow() {
    return dateTimeNow().toLocalTime();
  }

  /** A pause for effect passes at once. A longer one is a hang, and threads may rely on theirs. */
  public static void sleep(long milliseconds) throws InterruptedException {
    if (milliseconds < 0 || milliseconds >= 10_000 || Host.hasThreads()) {
      Thread.sleep(milliseconds);
    }
    World.current.pass(milliseconds * 1_000_000);
  }

  public static void sleep(TimeUnit unit, long length) throws InterruptedException {
    sleep(Math.max(0, unit.toMillis(length)));
  }

  public static void exit(int status) {
    Host.exit(status);
  }

  public static void exit(Runtime runtime, int status) {
    Host.exit(status);
  }

  public static String getenv(String name) {
    return name.equals("LABCHECK_SEED") ? World.current.seed : System.getenv(name);
  }

  public static Console console() {
    return new Console();
  }
}
