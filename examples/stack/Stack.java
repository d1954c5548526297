import java.util.ArrayList;
import java.util.EmptyStackException;
import java.util.List;

/** A last-in, first-out collection. */
public class Stack<E> implements IStack211<E> {
  private final List<E> items = new ArrayList<>();

  public Stack() {}

  @Override
  public boolean empty() {
    return items.isEmpty();
  }

  @Override
  public E push(E item) {
    items.add(item);
    return item;
  }

  @Override
  public E peek() {
    if (items.isEmpty()) {
      throw new EmptyStackException();
    }
    return items.get(items.size() - 1);
  }

  @Override
  public E pop() {
    E top = peek();
    items.remove(items.size() - 1);
    return top;
  }
}
