package labcheck;

/** All that a run can learn from outside, decided by its seed and its steering. */
final class World {
  static final long SECOND = 1_000_000_000L;
  /** docs/marking.md describes the clock, which is the same in each language. */
  private static final int FINE_READINGS = 2000;
  private static final long TYPING_TIME = 1_618_033_989L;
  static volatile World current = new World("0", "", "2", false);

  final String seed;
  final PinnedRandom shared;
  final boolean isT1;
  /** The program may wait in ways that the pins do not see, so real time passes on its clock too. */
  private final boolean followsRealTime;
  private final String answers;
  private int nextAnswer;
  private long state;
  private long now;
  private long lastReading;
  private long readings;
  private long realTime;
  /** How many nanoseconds longer each of the first readings takes than the one before it. */
  long slowing;

  World(String seed, String answers, String version, boolean mayWait) {
    isT1 = version.equals("1");
    followsRealTime = mayWait && !isT1;
    this.seed = seed;
    this.answers = answers;
    state = mix(Long.parseUnsignedLong(seed));
    now = 1_735_689_600 * SECOND + Long.remainderUnsigned(draw(), 360 * 86_400 * SECOND);
    shared = new LocalRandom(this);
  }

  /** SplitMix64's finaliser. Java's generator gives nearly the same numbers for nearby seeds. */
  static long mix(long z) {
    z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  synchronized long draw() {
    state += 0x9e3779b97f4a7c15L;
    return mix(state);
  }

  /** The time, in units of this many nanoseconds. */
  synchronized long clock(long unit) {
    now = now();
    readings++;
    boolean isFine = !isT1 && readings > 1 && readings <= FINE_READINGS;
    now += (isFine ? 1000 : 1_000_000) + Long.remainderUnsigned(draw(), isFine ? 20_000 : 3_000_000);
    now += isFine ? readings * slowing : 0;
    lastReading = now / unit;
    return lastReading;
  }

  /** The time in nanoseconds, for labcheck's own use: it does not count as a reading. */
  synchronized long now() {
    if (followsRealTime) {
      long then = realTime;
      realTime = System.nanoTime();
      now += readings > 0 ? realTime - then : 0;
    }
    return now;
  }

  synchronized void reach(long time) {
    now = Math.max(now(), time);
  }

  synchronized void typeALine() {
    now += readings > 0 && !isT1 ? TYPING_TIME : 0;
  }

  /** Whether the clock has been read, so that a seed given now could differ from run to run. */
  synchronized boolean wasRead() {
    return readings > 0;
  }

  synchronized long spread(long seed) {
    return wasRead() && seed == lastReading ? mix(seed) : seed;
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
