package labcheck;

import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigInteger;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.TreeSet;

/** A value in the notation of calls/value.rs, which becomes whatever type a parameter has. */
final class Argument {
  private final char kind;
  private final String text;
  private final List<Argument> parts = new ArrayList<>();
  private final Object object;

  /** The value cannot be of that type. */
  static final class Misfit extends Exception {
    private static final long serialVersionUID = 1;
  }

  Argument(String word, StringTokenizer words, Map<Integer, Object> slots) {
    kind = word.charAt(0);
    text = URLDecoder.decode(word.substring(1), StandardCharsets.UTF_8);
    object = kind == 'o' ? slots.get(Integer.parseInt(text)) : null;
    int count = "aleum".indexOf(kind) >= 0 ? Integer.parseInt(text) : kind == 'v' ? 1 : 0;
    for (int i = 0; i < (kind == 'm' ? 2 * count : count); i++) {
      parts.add(new Argument(words.nextToken(), words, slots));
    }
  }

  /** Whether every object that it names exists. */
  boolean isMade() {
    for (Argument part : parts) {
      if (!part.isMade()) {
        return false;
      }
    }
    return kind != 'o' || object != null;
  }

  Object asParameter(Executable target, int place) throws Misfit {
    // Generic types are slow to read, and only the items of a collection need them.
    return as(parts.isEmpty() ? target.getParameterTypes()[place] : target.getGenericParameterTypes()[place]);
  }

  Object as(Type type) throws Misfit {
    Class<?> raw = raw(type);
    switch (kind) {
      case 'n':
        return raw.isPrimitive() ? first(raw) : null;
      case 't':
      case 'f':
        return first(raw, kind == 't');
      case 'i':
        long whole = Long.parseLong(text);
        Object narrow = whole == (int) whole ? (Object) (int) whole : null;
        return first(raw, narrow, whole, (double) whole, (float) whole,
            (short) whole, (byte) whole, BigInteger.valueOf(whole));
      case 'd':
        return first(raw, Double.valueOf(text), Float.valueOf(text));
      case 'c':
        return first(raw, (char) Integer.parseInt(text));
      case 's':
        // A new object each time, so that comparing texts with == goes wrong as it would in use.
        return first(raw, new String(text), new StringBuilder(text));
      case 'o':
        return first(raw, object);
      case 'k':
        return function(raw);
      case 'v':
        return variant(raw, type);
      case 'a':
        boolean isGeneric = type instanceof GenericArrayType;
        return array(
            isGeneric ? ((GenericArrayType) type).getGenericComponentType() : raw.getComponentType());
      case 'm':
        return map(raw, type);
      default:
        return collection(raw, type);
    }
  }

  /** The first of the values that a variable of the class can hold. */
  @SafeVarargs
  private static <T> T first(Class<?> raw, T... values) throws Misfit {
    Class<?> boxed = raw.isPrimitive() ? Array.get(Array.newInstance(raw, 1), 0).getClass() : raw;
    for (T value : values) {
      if (boxed.isInstance(value)) {
        return value;
      }
    }
    throw new Misfit();
  }

  private Object array(Type item) throws Misfit {
    if (item == null) {
      throw new Misfit();
    }
    Object array = Array.newInstance(raw(item), parts.size());
    for (int i = 0; i < parts.size(); i++) {
      Array.set(array, i, parts.get(i).as(item));
    }
    return array;
  }

  private Object collection(Class<?> raw, Type type) throws Misfit {
    Collection<Object> items =
        kind == 'e'
            ? Argument.<Collection<Object>>first(
                raw, new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>())
            : Argument.<Collection<Object>>first(
                raw, new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(), new Stack<>());
    for (Argument part : parts) {
      items.add(part.as(argument(type, 0)));
    }
    return items;
  }

  private Object map(Class<?> raw, Type type) throws Misfit {
    Map<Object, Object> map =
        Argument.<Map<Object, Object>>first(raw, new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>());
    for (int i = 0; i < parts.size(); i += 2) {
      map.put(parts.get(i).as(argument(type, 0)), parts.get(i + 1).as(argument(type, 1)));
    }
    return map;
  }

  private Object variant(Class<?> raw, Type type) throws Misfit {
    if (raw == Optional.class) {
      return Optional.ofNullable(parts.get(0).as(argument(type, 0)));
    }
    for (Object constant : raw.isEnum() ? raw.getEnumConstants() : new Object[0]) {
      if (((Enum<?>) constant).name().equals(text)) {
        return constant;
      }
    }
    throw new Misfit();
  }

  private Object function(Class<?> raw) throws Misfit {
    if (raw == Comparator.class) {
      return text.equals("a - b") ? Comparator.<String>naturalOrder() : Comparator.<String>reverseOrder();
    } else if (!raw.isInterface()) {
      throw new Misfit();
    }
    return Proxy.newProxyInstance(raw.getClassLoader(), new Class<?>[] {raw}, new Function());
  }

  /** The bodies are those of FUNCTIONS in calls/calling.rs. */
  private final class Function implements InvocationHandler {
    @Override
    public Object invoke(Object proxy, Method method, Object[] args) {
      int a = ((Number) args[0]).intValue();
      int b = ((Number) args[args.length - 1]).intValue();
      Map<String, Object> results =
          Map.of("a - b", a - b, "b - a", b - a, "a < b", a < b, "a > b", a > b,
              "a % 2 == 0", a % 2 == 0, "a > 2", a > 2, "a * 2", a * 2, "a + 1", a + 1);
      return results.get(text);
    }
  }

  private static Type argument(Type type, int place) {
    return type instanceof ParameterizedType
        ? ((ParameterizedType) type).getActualTypeArguments()[place]
        : Object.class;
  }

  private static Class<?> raw(Type type) {
    if (type instanceof ParameterizedType) {
      return raw(((ParameterizedType) type).getRawType());
    } else if (type instanceof GenericArrayType) {
      return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
    } else if (type instanceof TypeVariable) {
      return raw(((TypeVariable<?>) type).getBounds()[0]);
    } else if (type instanceof WildcardType) {
      return raw(((WildcardType) type).getUpperBounds()[0]);
    }
    return (Class<?>) type;
  }
}
