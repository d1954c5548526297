package labcheck;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Calls a program's main, and describes its crash, alike in the fast way and the plain way. */
final class Launcher {
  private Launcher() {}

  /** From Java 25, main need not be static or have arguments. labcheck has checked that it may. */
  static void callMain(Class<?> type, String[] args) throws ReflectiveOperationException {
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

  static List<Throwable> causes(Throwable thrown) {
    List<Throwable> causes = new ArrayList<>();
    for (; thrown != null && causes.size() < 4; thrown = thrown.getCause()) {
      causes.add(thrown);
    }
    return causes;
  }

  /** A crash as a JVM would print it, with the program's own calls alone. */
  static String describe(Throwable crash) {
    StringBuilder text = new StringBuilder("Exception in thread \"main\" ");
    for (Throwable thrown : causes(crash)) {
      String words = thrown.toString();
      text.append(thrown == crash ? "" : "Caused by: ");
      text.append(words, 0, Math.min(words.length(), 1000)).append('\n');
      // How deep a recursion gets, and in which call it stops, differs from run to run.
      boolean deep = thrown instanceof StackOverflowError;
      StackTraceElement[] frames = thrown.getStackTrace();
      int shown = 0;
      for (StackTraceElement frame : deep ? mostRepeated(frames) : frames) {
        if (isOwn(frame) && shown++ < 8) {
          text.append("\tat ").append(frame.toString().replace(Classes.INITIALISER, "<clinit>"));
          text.append('\n');
        }
      }
    }
    return text.toString();
  }

  /** The innermost call of the program's own, or null. */
  static StackTraceElement place(Throwable thrown) {
    StackTraceElement[] frames = thrown.getStackTrace();
    for (StackTraceElement frame : thrown instanceof StackOverflowError ? mostRepeated(frames) : frames) {
      if (isOwn(frame) && !frame.getClassName().equals("labcheck_calls")) {
        return frame;
      }
    }
    return null;
  }

  private static boolean isOwn(StackTraceElement frame) {
    String name = frame.getClassName();
    return frame.getModuleName() == null && !name.startsWith("labcheck.") && !name.startsWith("jdk.");
  }

  /**
   * Of the program's frames that the recursion goes through, the one with the lowest line number.
   */
  private static StackTraceElement[] mostRepeated(StackTraceElement[] frames) {
    StackTraceElement first = null;
    for (int i = frames.length / 2; i < frames.length; i++) {
      if (isOwn(frames[i]) && (first == null || frames[i].getLineNumber() < first.getLineNumber())) {
        first = frames[i];
      }
    }
    return first == null ? frames : new StackTraceElement[] {first};
  }
}
