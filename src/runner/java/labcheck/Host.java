package labcheck;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/**
 * Runs one submission, again and again, with a fresh class loader each time. It knows no expected
 * answer and gives no verdict. The arguments are CLASSES MAIN MARK, and host.rs has the protocol.
 * With "once" as the mark, it makes one run on its real input and output.
 */
public final class Host {
  private static final int MOST_ERROR_BYTES = 16 << 10;
  private static final long MOST_OUTPUT_BYTES = Long.getLong("labcheck.output");
  private static final Map<String, byte[]> CLASSES = new HashMap<>();
  private static String mark;
  private static int ownThreads;
  private static volatile Host running;

  private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
  private final Screen out = new Screen(new Output());
  private final Screen err = new Screen(new ErrorOutput());
  private volatile Integer exitStatus;
  private boolean ended;
  private boolean spoiled;

  private Host() {}

  public static void main(String[] args) throws Exception {
    for (String line : Files.readAllLines(Paths.get(args[0]))) {
      String[] words = line.split(" ");
      CLASSES.put(words[0], java.util.Base64.getDecoder().decode(words[1]));
    }
    mark = args[2].equals("once") ? null : args[2];
    new Watchdog().start();
    ownThreads = Thread.activeCount();
    if (mark == null) {
      String answers = System.getenv().getOrDefault("LABCHECK_ANSWERS", "");
      World.current = new World(System.getenv("LABCHECK_SEED"), answers);
      new Host().run(args[1], Arrays.copyOfRange(args, 3, args.length));
    }
    Properties properties = System.getProperties();
    Locale locale = Locale.getDefault();
    Wire.send(mark + "ready");
    while (true) {
      String[] words = Wire.readWords();
      World.current = new World(words[0], words[1]);
      String[] given = new String[words.length - 2];
      for (int i = 0; i < given.length; i++) {
        given[i] = Wire.decode(words[i + 2]);
      }
      System.setProperties((Properties) properties.clone());
      Locale.setDefault(locale);
      new Host().run(args[1], given);
    }
  }

  private void run(String main, String[] args) throws InterruptedException {
    System.setIn(new Input());
    System.setOut(out);
    System.setErr(err);
    running = this;
    int status = 0;
    try {
      callMain(Class.forName(main, true, new Loader()), args);
    } catch (InvocationTargetException wrapped) {
      status = report(wrapped.getCause());
    } catch (Throwable thrown) {
      status = report(thrown);
    }
    Thread.interrupted();
    // As a JVM does, wait for the threads that are not daemons.
    for (Thread other = nextThread(); other != null; other = nextThread()) {
      other.join();
    }
    end(status, spoiled || hasThreads());
  }

  private Thread nextThread() {
    if (exitStatus == null && hasThreads()) {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (!thread.isDaemon() && thread != Thread.currentThread()) {
          return thread;
        }
      }
    }
    return null;
  }

  static boolean hasThreads() {
    return Thread.activeCount() > ownThreads;
  }

  /** From Java 25, main need not be static or have arguments. labcheck has checked that it may. */
  private static void callMain(Class<?> type, String[] args) throws ReflectiveOperationException {
    Method main;
    try {
      main = type.getDeclaredMethod("main", String[].class);
    } catch (NoSuchMethodException none) {
      main = type.getDeclaredMethod("main");
    }
    Object instance = null;
    if (!Modifier.isStatic(main.getModifiers())) {
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      instance = constructor.newInstance();
    }
    main.setAccessible(true);
    main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
  }

  /** Prints a crash as a JVM would, without the host's own calls. */
  private int report(Throwable thrown) {
    if (exitStatus != null) {
      return exitStatus;
    }
    StringBuilder text = new StringBuilder("Exception in thread \"main\" ");
    for (int causes = 0; thrown != null && causes < 4; causes++, thrown = thrown.getCause()) {
      spoiled |= thrown instanceof VirtualMachineError && !(thrown instanceof StackOverflowError);
      String words = thrown.toString();
      text.append(causes == 0 ? "" : "Caused by: ");
      text.append(words, 0, Math.min(words.length(), 1000)).append('\n');
      // How deep a recursion gets, and in which call it stops, differs from run to run.
      boolean deep = thrown instanceof StackOverflowError;
      StackTraceElement[] frames = thrown.getStackTrace();
      int shown = 0;
      for (StackTraceElement frame : deep ? mostRepeated(frames) : frames) {
        if (CLASSES.containsKey(frame.getClassName()) && shown++ < 8) {
          text.append("\tat ").append(frame).append('\n');
        }
      }
    }
    byte[] bytes = text.toString().getBytes(StandardCharsets.UTF_8);
    errors.write(bytes, 0, bytes.length);
    return 1;
  }

  /** The first line, in the file, of those that the recursion goes through. */
  private static StackTraceElement[] mostRepeated(StackTraceElement[] frames) {
    StackTraceElement first = null;
    for (int i = frames.length / 2; i < frames.length; i++) {
      boolean own = CLASSES.containsKey(frames[i].getClassName());
      if (own && (first == null || frames[i].getLineNumber() < first.getLineNumber())) {
        first = frames[i];
      }
    }
    return first == null ? frames : new StackTraceElement[] {first};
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
    if (mark != null && FileDescriptor.out.valid()) {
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

  private static final class Loader extends ClassLoader {
    Loader() {
      super(Host.class.getClassLoader());
    }

    /** The program's own classes come first, which spares a search and its exception. */
    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      byte[] bytes = CLASSES.get(name);
      if (bytes == null) {
        return getParent().loadClass(name);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
    }
  }

  private static final class Output extends Screen.Sink {
    private long printed;

    @Override
    void take(byte[] bytes, int offset, int length) {
      Wire.write(bytes, offset, length);
      printed += length;
      // labcheck would otherwise end a flood by killing this JVM, and have to start another.
      if (printed > MOST_OUTPUT_BYTES) {
        exit(0);
      }
    }
  }

  private final class ErrorOutput extends Screen.Sink {
    @Override
    void take(byte[] bytes, int offset, int length) {
      errors.write(bytes, offset, Math.max(0, Math.min(length, MOST_ERROR_BYTES - errors.size())));
    }
  }

  private final class Input extends Keyboard {
    /** Lines that labcheck has sent, and the program has not asked for yet. */
    private final java.util.ArrayDeque<byte[]> typed = new java.util.ArrayDeque<>();

    @Override
    byte[] nextLine() throws IOException {
      if (exitStatus != null) {
        return null;
      } else if (mark == null) {
        Wire.flush();
        return Wire.readLine();
      } else if (typed.isEmpty()) {
        Wire.send(mark + "waiting");
        for (int lines = Integer.parseInt(Wire.readWords()[0]); lines > 0; lines--) {
          typed.add(Wire.readLine());
        }
      }
      return typed.poll();
    }
  }
}
