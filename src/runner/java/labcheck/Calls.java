package labcheck;

import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringTokenizer;

/**
 * The driver of [calls]: reads steps, calls the program's methods by reflection, and writes what
 * comes back. It knows no expected answer. calls/script.rs has the protocol.
 */
public final class Calls {
  private final ClassLoader loader;
  private final String[] table;
  private final Row[] rows;
  private final Map<Integer, Object> slots = new HashMap<>();
  private final List<Integer> getters = new ArrayList<>();

  /** One callable, as language/java/calls/driver.rs describes it. */
  private final class Row {
    final String role;
    final String name;
    final String[] types;
    final String results;
    final boolean returns;
    final List<Executable> candidates = new ArrayList<>();
    Class<?> owner;
    Method valid;

    Row(int index) {
      String[] words = table[index].split(";", -1);
      role = words[0];
      name = words[2];
      types = words[3].isEmpty() ? new String[0] : words[3].split(",");
      results = words[4];
      returns = words[5].equals("true");
      try {
        owner = Class.forName(words[1], false, loader);
      } catch (ClassNotFoundException missing) {
        return;
      }
      for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
        for (Method method : type.getDeclaredMethods()) {
          valid = method.getName().equals("labcheckValid" + index) ? method : valid;
          consider(method, !role.equals("Constructor") && method.getName().equals(name));
        }
      }
      if (role.equals("Constructor")) {
        for (Constructor<?> constructor : owner.getDeclaredConstructors()) {
          consider(constructor, true);
        }
      } else if (candidates.isEmpty()) {
        for (Method method : owner.getMethods()) {
          consider(method, method.getName().equals(name));
        }
      }
    }

    /** Overloads are tried in an order that does not depend on the JVM, the likeliest first. */
    private void consider(Executable found, boolean isNamed) {
      boolean isDefault = found.getDeclaringClass() == Object.class && name.equals("toString");
      if (!isNamed || isDefault || found.isSynthetic() || found.getParameterCount() != types.length) {
        return;
      }
      int at = 0;
      while (at < candidates.size() && rank(candidates.get(at)).compareTo(rank(found)) <= 0) {
        at++;
      }
      if (found.trySetAccessible()) {
        candidates.add(at, found);
      }
    }

    private String rank(Executable found) {
      StringBuilder rank = new StringBuilder();
      Class<?>[] own = found.getParameterTypes();
      for (int i = 0; i < own.length; i++) {
        rank.append(own[i].getSimpleName().equals(types[i]) ? 0 : own[i] == Object.class ? 1 : 2);
      }
      return rank + Arrays.toString(own);
    }
  }

  private Calls(ClassLoader loader, String[] table) {
    this.loader = loader;
    this.table = table;
    rows = new Row[table.length];
  }

  /** The first argument is any class of the program's. */
  public static void serve(Class<?> own, String... table) throws Throwable {
    PrintStream out = System.out;
    String request = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
    StringTokenizer words = new StringTokenizer(request);
    Calls calls = new Calls(own.getClassLoader(), table);
    for (int count = Integer.parseInt(words.nextToken()); count > 0; count--) {
      calls.getters.add(Integer.parseInt(words.nextToken()));
    }
    String reply = "ready";
    while (true) {
      out.print("\1labcheck:" + reply + "\n");
      out.flush();
      if (!words.hasMoreTokens()) {
        break;
      }
      Row row = calls.row(Integer.parseInt(words.nextToken()));
      int slot = Integer.parseInt(words.nextToken());
      List<Argument> args = new ArrayList<>();
      for (String word = words.nextToken(); !word.equals(";"); word = words.nextToken()) {
        args.add(new Argument(word, words, calls.slots));
      }
      Exact.hasOverflowed = false;
      reply = calls.answer(row, slot, args);
      reply = Exact.hasOverflowed ? "skipped" : reply;
    }
  }

  private Row row(int index) {
    rows[index] = rows[index] == null ? new Row(index) : rows[index];
    return rows[index];
  }

  private String answer(Row row, int slot, List<Argument> args) throws Throwable {
    for (Argument arg : args) {
      if (!arg.isMade()) {
        return "skipped";
      }
    }
    int first = row.role.equals("Method") ? 1 : 0;
    for (Executable candidate : row.candidates) {
      Object[] values = new Object[args.size()];
      try {
        for (int i = 0; i < values.length; i++) {
          values[i] = i < first ? args.get(i).as(row.owner) : args.get(i).asParameter(candidate, i - first);
        }
      } catch (Argument.Misfit misfit) {
        continue;
      }
      try {
        return call(row, candidate, slot, values);
      } catch (InvocationTargetException wrapped) {
        return thrown(wrapped.getCause());
      } catch (NoSuchMethodException | InstantiationException noObject) {
        continue;
      } catch (RuntimeException | LinkageError | StackOverflowError crash) {
        return thrown(crash);
      }
    }
    return "missing";
  }

  private String call(Row row, Executable target, int slot, Object[] values)
      throws ReflectiveOperationException {
    int first = row.role.equals("Method") ? 1 : 0;
    Object self = first == 1 ? values[0] : null;
    Object[] args = Arrays.copyOfRange(values, first, values.length);
    if (row.valid != null && row.valid.trySetAccessible() && !(Boolean) row.valid.invoke(self, args)) {
      return "skipped";
    }
    Object result;
    if (target instanceof Method) {
      if (self == null && !Modifier.isStatic(target.getModifiers())) {
        Constructor<?> plain = row.owner.getDeclaredConstructor();
        plain.setAccessible(true);
        self = plain.newInstance();
      }
      result = ((Method) target).invoke(self, args);
    } else {
      result = ((Constructor<?>) target).newInstance(args);
    }
    slots.put(slot, result instanceof Optional ? ((Optional<?>) result).orElse(null) : result);
    Reply reply = new Reply("returned", this).add(row.returns ? result : null);
    for (int i = 0; i < values.length; i++) {
      if (row.results.charAt(i) == 'y') {
        reply.add(values[i]);
      }
    }
    return reply.toString();
  }

  boolean isOwn(Object object) {
    return object.getClass().getClassLoader() == loader;
  }

  /** What each of the object's getters returns or throws, by the getter's index. */
  Map<Integer, Object> describe(Object object) {
    Map<Integer, Object> fields = new java.util.TreeMap<>();
    for (int index : getters) {
      Row row = row(index);
      if (!row.candidates.isEmpty() && row.owner.isInstance(object)) {
        try {
          fields.put(index, ((Method) row.candidates.get(0)).invoke(object));
        } catch (ReflectiveOperationException thrown) {
          fields.put(index, thrown);
        }
      }
    }
    return fields;
  }

  private String thrown(Throwable thrown) throws Throwable {
    thrown = thrown instanceof ExceptionInInitializerError ? thrown.getCause() : thrown;
    // Host.exit throws a plain Error, and that must end the run.
    if (thrown instanceof OutOfMemoryError || thrown.getClass() == Error.class) {
      throw thrown;
    }
    StringBuilder types = new StringBuilder();
    for (Class<?> type = thrown.getClass(); type != Object.class; type = type.getSuperclass()) {
      types.append(' ').append(type.getSimpleName());
    }
    StackTraceElement place = Launcher.place(thrown);
    Reply reply = new Reply("threw", this).add(types.substring(1));
    reply.add(thrown.getMessage() == null ? "" : thrown.getMessage());
    reply.add(place == null ? "" : String.valueOf(place.getFileName()));
    return reply.add(place == null ? 0 : place.getLineNumber()).toString();
  }
}
