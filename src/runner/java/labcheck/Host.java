package labcheck;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Properties;

/**
 * The fast way: runs one submission again and again, each time with classes that are as good as
 * new. It is given only programs that start no thread. It knows no expected answer and gives no
 * verdict. Its argument is MARK, and host.rs has the protocol.
 */
public final class Host {
  private static final int MAX_ERROR_BYTES = 16 << 10;
  private static final long MAX_OUTPUT_BYTES = Long.getLong("labcheck.output");
  private static String mark;
  private static volatile Host running;

  private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
  private final Screen out = new Screen(new Output());
  private final Screen err = new Screen(new ErrorOutput());
  private volatile Integer exitStatus;
  private boolean ended;
  private boolean spoiled;

  private Host() {}

  public static void main(String[] args) throws Exception {
    mark = args[0];
    Sleeps.isAlone = true;
    new Watchdog().start();
    Properties properties = System.getProperties();
    Locale locale = Locale.getDefault();
    Wire.send(mark + "ready");
    Classes classes = new Classes(Wire.readWords());
    while (true) {
      String[] words = Wire.readWords();
      World.current = new World(words[0], words[1], words[2], false);
      String[] given = new String[words.length - 3];
      for (int i = 0; i < given.length; i++) {
        given[i] = Wire.decode(words[i + 3]);
      }
      System.setProperties((Properties) properties.clone());
      Locale.setDefault(locale);
      new Host().run(classes, given);
    }
  }

  private void run(Classes classes, String[] args) {
    System.setIn(new Input());
    System.setOut(out);
    System.setErr(err);
    running = this;
    int status = 0;
    try {
      Launcher.callMain(classes.freshMain(), args);
    } catch (InvocationTargetException wrapped) {
      status = report(wrapped.getCause());
    } catch (Throwable thrown) {
      status = report(thrown);
    }
    Thread.interrupted();
    end(status, spoiled);
  }

  private int report(Throwable thrown) {
    if (exitStatus != null) {
      return exitStatus;
    }
    for (Throwable cause : Launcher.causes(thrown)) {
      spoiled |= cause instanceof VirtualMachineError && !(cause instanceof StackOverflowError);
    }
    byte[] bytes = Launcher.describe(thrown).getBytes(StandardCharsets.UTF_8);
    errors.write(bytes, 0, bytes.length);
    return 1;
  }

  /** Nothing that is printed after this counts, even if the program catches the error. */
  static void exit(int status) {
    Host host = running;
    // Under JUnit there is no host.
    if (host != null) {
      host.out.freeze();
      host.err.freeze();
      if (host.exitStatus == null) {
        host.exitStatus = status;
      }
    }
    throw new Error("System.exit");
  }

  /** With `last`, this JVM cannot be trusted with another run. */
  private synchronized void end(int status, boolean last) {
    if (ended) {
      return;
    }
    ended = true;
    out.freeze();
    int given = (exitStatus == null ? status : exitStatus) & 0xff;
    if (FileDescriptor.out.valid()) {
      Wire.send(mark + (last ? "last " : "ended ") + given + " " + Wire.encode(errors.toByteArray()));
    } else {
      Wire.flush();
      new java.io.PrintStream(new java.io.FileOutputStream(FileDescriptor.err), true)
          .write(errors.toByteArray(), 0, errors.size());
      Runtime.getRuntime().exit(given);
    }
  }

  /** Shows what a hanging program has printed, and ends one that outlives System.exit. */
  private static final class Watchdog extends Thread {
    Watchdog() {
      // linux/waits.rs knows this name.
      super("labcheck-watch");
      setDaemon(true);
    }

    @Override
    public void run() {
      Host exiting = null;
      while (true) {
        java.util.concurrent.locks.LockSupport.parkNanos(100_000_000);
        Wire.flush();
        Host host = running;
        if (host != null && host == exiting) {
          host.end(0, true);
        }
        exiting = host != null && host.exitStatus != null ? host : null;
      }
    }
  }

  private static final class Output extends Screen.Sink {
    private long printed;

    @Override
    void take(byte[] bytes, int offset, int length) {
      Wire.write(bytes, offset, length);
      printed += length;
      // labcheck would otherwise end a flood by killing this JVM, and have to start another.
      if (printed > MAX_OUTPUT_BYTES) {
        exit(0);
      }
    }
  }

  private final class ErrorOutput extends Screen.Sink {
    @Override
    void take(byte[] bytes, int offset, int length) {
      errors.write(bytes, offset, Math.max(0, Math.min(length, MAX_ERROR_BYTES - errors.size())));
    }
  }

  private final class Input extends Keyboard {
    /** Lines that labcheck has sent, and the program has not asked for yet. */
    private final java.util.ArrayDeque<byte[]> typed = new java.util.ArrayDeque<>();

    @Override
    byte[] nextLine() throws IOException {
      if (exitStatus != null) {
        return null;
      } else if (typed.isEmpty()) {
        Wire.send(mark + "waiting");
        for (int left = Integer.parseInt(Wire.readWords()[0]); left > 0; ) {
          typed.add(Wire.readLine(left));
          left -= typed.getLast().length;
        }
      }
      return typed.poll();
    }
  }
}
