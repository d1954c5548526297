package labcheck;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;

/** Writes values in the notation of calls/value.rs. */
final class Reply {
  /** A list may hold itself, and an iterator may never end. */
  private static final int MAX_DEPTH = 12;
  private static final int MAX_ITEMS = 100_000;

  private final StringBuilder line;
  private final Calls calls;
  private int depth;
  private int objects;

  Reply(String kind, Calls calls) {
    line = new StringBuilder(kind);
    this.calls = calls;
  }

  Reply add(Object value) {
    if (value == null) {
      line.append(" n");
    } else if (value instanceof Boolean) {
      line.append((Boolean) value ? " t" : " f");
    } else if (value instanceof Character) {
      line.append(" c").append((int) (Character) value);
    } else if (value instanceof Number && !calls.isOwn(value)) {
      number((Number) value);
    } else if (value instanceof CharSequence) {
      text('s', value.toString());
    } else if (value instanceof Enum) {
      text('v', ((Enum<?>) value).name()).add(null);
    } else if (value instanceof Optional) {
      Object held = ((Optional<?>) value).orElse(null);
      text('v', held == null ? "None" : "Some").add(held);
    } else if (value instanceof Throwable || depth == MAX_DEPTH) {
      text('x', "...");
    } else {
      depth++;
      compound(value);
      depth--;
    }
    return this;
  }

  private void number(Number number) {
    if (number instanceof BigInteger && ((BigInteger) number).bitLength() > 120) {
      text('x', number.toString());
    } else {
      boolean isWhole = number instanceof Integer || number instanceof Long || number instanceof Short
          || number instanceof Byte || number instanceof BigInteger;
      line.append(isWhole ? " i" : " d").append(number);
    }
  }

  private void compound(Object value) {
    // Objects that return each other are described two deep.
    Map<Integer, Object> fields = calls.isOwn(value) && objects < 2 ? calls.describe(value) : Map.of();
    if (!fields.isEmpty()) {
      object(value, fields);
    } else if (value.getClass().isArray()) {
      line.append(" a").append(Array.getLength(value));
      for (int i = 0; i < Array.getLength(value); i++) {
        add(Array.get(value, i));
      }
    } else if (value instanceof Map) {
      line.append(" m").append(((Map<?, ?>) value).size());
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        add(entry.getKey()).add(entry.getValue());
      }
    } else if (value instanceof Map.Entry) {
      Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
      items('u', Arrays.asList(entry.getKey(), entry.getValue()).iterator());
    } else if (value instanceof Iterable) {
      boolean hasNoOrder = value instanceof Set || value instanceof PriorityQueue;
      items(hasNoOrder ? 'e' : 'l', ((Iterable<?>) value).iterator());
    } else if (value instanceof Iterator) {
      items('l', (Iterator<?>) value);
    } else if (calls.isOwn(value)) {
      object(value, fields);
    } else {
      text('x', value.toString());
    }
  }

  private void object(Object value, Map<Integer, Object> fields) {
    line.append(" r").append(fields.size());
    add(value.getClass().getSimpleName());
    objects++;
    for (Map.Entry<Integer, Object> field : fields.entrySet()) {
      add(field.getKey().toString()).add(field.getValue());
    }
    objects--;
  }

  private void items(char kind, Iterator<?> each) {
    List<Object> items = new ArrayList<>();
    while (items.size() < MAX_ITEMS && each.hasNext()) {
      items.add(each.next());
    }
    line.append(' ').append(kind).append(items.size());
    for (Object item : items) {
      add(item);
    }
  }

  private Reply text(char kind, String text) {
    line.append(' ').append(kind);
    for (byte one : text.getBytes(StandardCharsets.UTF_8)) {
      if (one > ' ' && one != '%') {
        line.append((char) one);
      } else {
        line.append('%').append(Character.forDigit(one >> 4 & 15, 16));
        line.append(Character.forDigit(one & 15, 16));
      }
    }
    return this;
  }

  @Override
  public String toString() {
    return line.toString();
  }
}
