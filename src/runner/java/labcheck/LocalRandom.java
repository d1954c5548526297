package labcheck;

/** Stands in for ThreadLocalRandom and SecureRandom. */
public class LocalRandom extends PinnedRandom {
  private static final long serialVersionUID = 1;

  public LocalRandom() {}

  public LocalRandom(byte[] seed) {}

  LocalRandom(World world) {
    super(world);
  }

  public static LocalRandom current() {
    return (LocalRandom) World.current.shared;
  }

  public static LocalRandom getInstanceStrong() {
    return new LocalRandom();
  }

  public static LocalRandom getInstance(String algorithm) {
    return new LocalRandom();
  }

  /** SecureRandom only adds a seed to what it has, so its numbers stay unforeseeable. */
  @Override
  public void setSeed(long seed) {
    if (!isMade()) {
      super.setSeed(seed);
    }
  }

  public void setSeed(byte[] seed) {}

  public byte[] generateSeed(int length) {
    byte[] seed = new byte[length];
    nextBytes(seed);
    return seed;
  }
}
