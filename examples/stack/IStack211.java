/**
 * A last-in, first-out collection.
 *
 * @param <E> the type of the items
 */
public interface IStack211<E> {
  /** Whether the stack has no items. */
  boolean empty();

  /** Puts the item on top, and returns it. */
  E push(E item);

  /** Returns the top item. Throws EmptyStackException if there is none. */
  E peek();

  /** Removes and returns the top item. Throws EmptyStackException if there is none. */
  E pop();
}
