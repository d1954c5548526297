package labcheck;

/** All that a run can learn from outside, decided by its seed and its steering. */
final class World {
  static final long SECOND = 1_000_000_000L;
  static volatile World current = new World("0", "");

  final String seed;
  final PinnedRandom shared;
  private final String answers;
  private int nextAnswer;
  private long state;
  private long now;
  private long lastReading;
  private boolean wasRead;

  World(String seed, String answers) {
    this.seed = seed;
    this.answers = answers;
    state = mix(Long.parseUnsignedLong(seed));
    now = 1_735_689_600 * SECOND + Long.remainderUnsigned(draw(), 360 * 86_400 * SECOND);
    shared = new LocalRandom(this);
  }

  /** SplitMix64's finish. Java's generator gives nearly the same numbers for nearby seeds. */
  static long mix(long z) {
    z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  synchronized long draw() {
    state += 0x9e3779b97f4a7c15L;
    return mix(state);
  }

  /** The time, in units of this many nanoseconds. No two readings share a millisecond. */
  synchronized long clock(long unit) {
    wasRead = true;
    now += 1_000_000 + Long.remainderUnsigned(draw(), 3_000_000);
    lastReading = now / unit;
    return lastReading;
  }

  synchronized void pass(long nanoseconds) {
    now += nanoseconds;
  }

  /** Whether a seed given now could come from the clock, and so be any other on another day. */
  synchronized boolean wasRead() {
    return wasRead;
  }

  synchronized long spread(long seed) {
    return wasRead && seed == lastReading ? mix(seed) : seed;
  }

  /** The dictated answer to the next random call, or -1 if it is left alone. */
  synchronized int answer() {
    if (nextAnswer >= answers.length()) {
      return -1;
    }
    int start = nextAnswer;
    int comma = answers.indexOf(',', start);
    int end = comma < 0 ? answers.length() : comma;
    nextAnswer = end + 1;
    return start == end ? -1 : Integer.parseInt(answers, start, end, 10);
  }
}
