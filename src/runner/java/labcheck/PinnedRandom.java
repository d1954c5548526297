package labcheck;

import java.util.Random;

/** Stands in for every Random that a program makes. */
public class PinnedRandom extends Random {
  private static final long serialVersionUID = 1;
  /**
   * A steering answer below this is a position in the range, in 65536ths: 32768 makes nextInt(10)
   * give 5. From here up it is this plus a count, which wraps round the range: 65536 + 13 gives 3.
   */
  private static final int COUNT = 65536;

  /** A generator with a fixed seed is not steered: no other sequence could really happen. */
  private boolean steerable;
  /** The library builds one call from others, and only the outermost takes an answer. */
  private boolean inside;
  private boolean made;

  public PinnedRandom() {
    this(World.current);
  }

  PinnedRandom(World world) {
    super(world.draw());
    steerable = true;
    made = true;
  }

  public PinnedRandom(long seed) {
    super(World.current.spread(seed));
    steerable = World.current.wasRead();
    made = true;
  }

  @Override
  public synchronized void setSeed(long seed) {
    // Random's constructor calls this too.
    super.setSeed(made ? World.current.spread(seed) : seed);
    steerable = made && World.current.wasRead();
  }

  final boolean isMade() {
    return made;
  }

  private int answer() {
    return steerable && !inside ? World.current.answer() : -1;
  }

  private long below(long bound, long fair) {
    int answer = answer();
    if (answer < 0) {
      return fair;
    }
    return answer < COUNT ? answer * bound / COUNT : (answer - COUNT) % bound;
  }

  /** Never exactly 0, which a real generator gives too seldom to blame anyone for. */
  private double fraction(double fair) {
    int answer = answer();
    if (answer < 0) {
      return fair;
    }
    return answer < COUNT ? (answer + 0.5) / COUNT : (answer % 64 + 0.5) / 64;
  }

  @Override
  public int nextInt(int bound) {
    return (int) below(bound, super.nextInt(bound));
  }

  /** Overrides a method that Java 17 added, and stands in for ThreadLocalRandom's before it. */
  public synchronized int nextInt(int origin, int bound) {
    if (origin >= bound) {
      throw new IllegalArgumentException("bound must be greater than origin");
    }
    inside = true;
    // runtime.rs replaces this call for a JDK that lacks it.
    long fair = super.nextInt(origin, bound);
    inside = false;
    return (int) (origin + below((long) bound - origin, fair - origin));
  }

  @Override
  public int nextInt() {
    int fair = super.nextInt();
    int answer = answer();
    if (answer < 0) {
      return fair;
    }
    return answer < COUNT ? Integer.MIN_VALUE + answer * COUNT + COUNT / 2 : answer - COUNT;
  }

  @Override
  public boolean nextBoolean() {
    return below(2, super.nextBoolean() ? 1 : 0) == 1;
  }

  @Override
  public double nextDouble() {
    return fraction(super.nextDouble());
  }

  @Override
  public float nextFloat() {
    return (float) fraction(super.nextFloat());
  }
}
