package labcheck;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.ClassSelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs JUnit 4 or 5 classes on one set of classes after another, each in a fresh class loader.
 *
 * <p>A request is a test's CPU and waiting time in milliseconds, the test classes, the tests to
 * leave out, whether they are a course's, whether the clock slows, and then each class's name and
 * bytes. runner/suite.rs describes the reply. A test that hangs is the last one of its request.
 */
public final class Tests extends Thread implements TestExecutionListener {
  private static final int TICK_MILLISECONDS = 50;
  /** Exceptions that a test throws on purpose, in place of an assertion. */
  private static final Set<Class<?>> DELIBERATE =
      Set.of(Error.class, Exception.class, RuntimeException.class, IllegalStateException.class);

  private final Launcher launcher;
  private final List<String> testClasses;
  /** Every test of a course gets a result, also if it is skipped or its class fails. */
  private final boolean isCourses;
  private final List<String> leftOut;
  private final Map<String, byte[]> classes = new HashMap<>();
  private final Loader loader = new Loader();
  private TestPlan plan;
  /** The tests that are at stake in the present step. */
  private List<String> current;
  private volatile int steps;
  private boolean hung;

  private Tests(Launcher launcher, String[] words) throws MalformedURLException {
    this.launcher = launcher;
    testClasses = List.of(Wire.decode(words[2]).split(" "));
    isCourses = Boolean.parseBoolean(Wire.decode(words[4]));
    leftOut = List.of(Wire.decode(words[3]).split(" "));
    for (int i = 6; i < words.length; i += 2) {
      classes.put(Wire.decode(words[i]), Base64.getDecoder().decode(words[i + 1]));
    }
    setDaemon(true);
    setContextClassLoader(loader);
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Launcher launcher = LauncherFactory.create();
    while (true) {
      String[] words = Wire.readWords();
      System.setIn(InputStream.nullInputStream());
      System.setOut(new PrintStream(OutputStream.nullOutputStream()));
      System.setErr(System.out);
      World.current = new World("0", "", "2", false);
      World.current.slowing = Boolean.parseBoolean(Wire.decode(words[5])) ? World.SECOND / 1000 : 0;
      Set<Thread> own = Thread.getAllStackTraces().keySet();
      Tests tests = new Tests(launcher, words);
      tests.begin(List.of(tests.nameOf(Optional.empty())));
      tests.start();
      tests.watch(Long.parseLong(Wire.decode(words[0])), Long.parseLong(Wire.decode(words[1])));
      boolean alone = true;
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        alone &= own.contains(thread) || end(thread);
      }
      tests.loader.close();
      Wire.reply(alone ? "done" : "last");
    }
  }

  /** From Java 20 a thread cannot be stopped, and only the end of the JVM ends it. */
  private static boolean end(Thread thread) throws InterruptedException {
    try {
      thread.join(TICK_MILLISECONDS);
      for (int tries = 0; tries < 20 && thread.isAlive(); tries++) {
        Thread.class.getMethod("stop").invoke(thread);
        thread.join(TICK_MILLISECONDS);
      }
    } catch (ReflectiveOperationException unsupported) {
      return false;
    }
    return !thread.isAlive();
  }

  /** Counts the thread's own CPU time and its waiting, so that a busy machine fails no test. */
  @SuppressWarnings("deprecation")
  private void watch(long mostCpu, long mostWaiting) throws InterruptedException {
    long since = 0;
    long waited = 0;
    for (int seen = -1; isAlive(); join(TICK_MILLISECONDS)) {
      if (seen != steps) {
        seen = steps;
        since = -1;
        waited = 0;
      } else if (seen > 1) {
        long cpu = ManagementFactory.getThreadMXBean().getThreadCpuTime(getId()) / 1_000_000;
        since = since < 0 ? cpu : since;
        waited += getState() == State.RUNNABLE ? 0 : TICK_MILLISECONDS;
        if (cpu - since > mostCpu || waited > mostWaiting) {
          hang("");
          return;
        }
      }
    }
  }

  @Override
  public void run() {
    PostDiscoveryFilter wanted =
        test -> FilterResult.includedIf(!isLeftOut(nameOf(test.getSource())));
    try {
      List<ClassSelector> selected = new ArrayList<>();
      for (String name : testClasses) {
        if (!name.isEmpty()) {
          selected.add(DiscoverySelectors.selectClass(getContextClassLoader().loadClass(name)));
        }
      }
      launcher.execute(
          LauncherDiscoveryRequestBuilder.request()
              .selectors(selected)
              .filters(wanted)
              .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled")
              .configurationParameter("junit.jupiter.execution.order.random.seed", "0")
              .build(),
          this);
    } catch (OutOfMemoryError full) {
      hang("");
    } catch (Throwable thrown) {
      current.forEach(name -> report(name, thrown));
    }
  }

  private boolean isLeftOut(String name) {
    return !name.isEmpty() && leftOut.contains(name);
  }

  private synchronized void hang(String message) {
    if (!hung) {
      hung = true;
      current.forEach(name -> Wire.reply("result", name, "hung", message, "0"));
    }
  }

  private synchronized void begin(List<String> names) {
    if (hung) {
      // JUnit has no way to cancel a run, and this is the one error that it lets through.
      throw new OutOfMemoryError();
    }
    current = names;
    steps++;
    Wire.reply("start", names.toArray(new String[0]));
  }

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    plan = started;
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    begin(atStake(test));
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    skip(test, "disabled", "");
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    Throwable thrown = result.getThrowable().orElseGet(AssertionError::new);
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      current = atStake(test);
      current.forEach(name -> report(name, thrown));
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      skip(test, "skipped", String.valueOf(thrown.getMessage()));
    } else if (test.isTest()) {
      report(nameOf(test.getSource()), null);
    }
    Optional<TestIdentifier> around = plan.getParent(test).filter(parent -> isCourses);
    begin(around.map(this::atStake).orElse(List.of(nameOf(Optional.empty()))));
  }

  private synchronized void skip(TestIdentifier test, String ending, String message) {
    if (isCourses && !hung) {
      atStake(test).forEach(name -> Wire.reply("result", name, ending, message, "0"));
    }
  }

  /** A test, or in a course's class all of the tests that depend on its fixtures. */
  private List<String> atStake(TestIdentifier test) {
    String name = nameOf(test.getSource());
    if (!name.isEmpty() || test.isTest()) {
      return List.of(name);
    }
    Set<String> names = new TreeSet<>();
    plan.getDescendants(test).forEach(inner -> names.add(nameOf(inner.getSource())));
    names.remove("");
    return new ArrayList<>(names);
  }

  /** A method's name, after its nested class if any. Anything else stands for all the tests. */
  private String nameOf(Optional<TestSource> source) {
    if (source.orElse(null) instanceof MethodSource) {
      MethodSource method = (MethodSource) source.get();
      String owner = method.getClassName();
      String nested = owner.contains("$") ? owner.substring(owner.indexOf('$') + 1) + "." : "";
      return nested.replace('$', '.') + method.getMethodName();
    }
    String first = testClasses.get(0);
    return isCourses ? "" : first.substring(first.lastIndexOf('.') + 1);
  }

  private void report(String name, Throwable thrown) {
    String ending = thrown == null ? "passed" : isAssertion(thrown) ? "asserted" : "crashed";
    String message = thrown == null ? "" : describe(thrown);
    message += isCourses && ending.equals("crashed") ? placeOf(thrown) : "";
    int line = 0;
    for (int causes = 0; thrown != null && causes < 8; causes++, thrown = thrown.getCause()) {
      if (thrown instanceof OutOfMemoryError || thrown.getClass().getName().endsWith("TimedOutException")) {
        hang(describe(thrown));
      } else if (thrown instanceof IncompatibleClassChangeError) {
        ending = "outside";
        message = describe(thrown);
      } else if (thrown.getClass() == Error.class && "System.exit".equals(thrown.getMessage())) {
        ending = "exited";
      }
      for (StackTraceElement frame : thrown.getStackTrace()) {
        // How deep a recursion gets, and in which call it stops, differs from run to run.
        if (line == 0 && isInTest(frame) && !(thrown instanceof StackOverflowError)) {
          line = Math.max(0, frame.getLineNumber());
        }
      }
    }
    synchronized (this) {
      if (!hung) {
        Wire.reply("result", name, ending, message, "" + line);
      }
    }
  }

  private boolean isInTest(StackTraceElement frame) {
    return testClasses.stream().anyMatch(name -> (frame.getClassName() + "$").startsWith(name + "$"));
  }

  /** Where the student's code threw it, for a test that they did not write. */
  private String placeOf(Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (isInTest(frame) || thrown instanceof StackOverflowError) {
        break;
      } else if (classes.containsKey(frame.getClassName())) {
        return " (at " + frame.getFileName() + ":" + frame.getLineNumber() + ")";
      }
    }
    return "";
  }

  private boolean isAssertion(Throwable thrown) {
    StackTraceElement[] frames = thrown.getStackTrace();
    boolean byTest =
        frames.length > 0 && (isInTest(frames[0]) || frames[0].getClassName().startsWith("org.junit."));
    return thrown instanceof AssertionError || byTest && DELIBERATE.contains(thrown.getClass());
  }

  private static String describe(Throwable thrown) {
    String words = thrown.getMessage() == null ? "" : thrown.getMessage();
    words = words.substring(0, Math.min(words.length(), 1000));
    if (thrown instanceof AssertionError) {
      return words;
    }
    return thrown.getClass().getSimpleName() + (words.isEmpty() ? "" : ": " + words);
  }

  /** It has the lab's jars too, so that a library finds the student's classes by their names. */
  private final class Loader extends URLClassLoader {
    Loader() throws MalformedURLException {
      super(new URL[0], Tests.class.getClassLoader());
      File jar;
      for (int i = 0; (jar = new File(".labcheck-libraries", i + ".jar")).isFile(); i++) {
        addURL(jar.toURI().toURL());
      }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      byte[] bytes = classes.get(name);
      if (bytes == null) {
        return super.findClass(name);
      }
      return defineClass(name, bytes, 0, bytes.length);
    }

    /** Data is in the working folder, under its path or its last name. */
    @Override
    public URL findResource(String name) {
      File file = new File(name).isFile() ? new File(name) : new File(new File(name).getName());
      try {
        return file.isFile() ? file.toURI().toURL() : super.findResource(name);
      } catch (MalformedURLException odd) {
        return null;
      }
    }
  }
}
