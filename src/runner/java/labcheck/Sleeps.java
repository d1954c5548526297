package labcheck;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.PriorityQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;

/** Lets a pause for effect pass at once, while threads that sleep still wake in their true order. */
final class Sleeps {
  /** A sleep of this length is a hang, and really happens. */
  private static final long LONG_SLEEP = 10 * World.SECOND;
  /** Seeking to this offset asks labcheck a question. See linux/questions.rs. */
  private static final long OTHERS_WAIT = 0x7c4c4301L;
  private static final boolean IS_SUPERVISED = Boolean.getBoolean("labcheck.supervised");
  /** When each sleeper wakes, in real time with all that has been skipped. It is the lock too. */
  private static final PriorityQueue<Long> WAKES = new PriorityQueue<>();

  /** The program uses nothing that could start a thread. */
  static boolean isAlone;
  private static long skipped;

  private Sleeps() {}

  static void sleep(long nanoseconds) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("sleep interrupted");
    }
    World world = World.current;
    long until = world.now() + nanoseconds;
    if (nanoseconds >= LONG_SLEEP) {
      Wire.flush();
      TimeUnit.NANOSECONDS.sleep(nanoseconds);
    } else if (!isAlone) {
      takeTurn(nanoseconds);
    }
    world.reach(until);
  }

  /**
   * Really sleeps only while another thread has work to do, and skips the rest. Only the sleeper
   * that is due first polls. The others wait with no timeout, so labcheck sees them as idle.
   */
  private static void takeTurn(long nanoseconds) throws InterruptedException {
    long wakes;
    synchronized (WAKES) {
      wakes = System.nanoTime() + skipped + nanoseconds;
      WAKES.add(wakes);
    }
    try {
      while (!isOver(wakes, othersWait())) {
        Thread.sleep(1);
      }
    } catch (InterruptedException woken) {
      throw new InterruptedException("sleep interrupted");
    } finally {
      synchronized (WAKES) {
        WAKES.remove(wakes);
        WAKES.notifyAll();
      }
    }
  }

  private static boolean isOver(long wakes, boolean maySkip) throws InterruptedException {
    synchronized (WAKES) {
      for (; WAKES.peek() != wakes; maySkip = false) {
        WAKES.wait();
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      long left = wakes - System.nanoTime() - skipped;
      skipped += maySkip ? Math.max(left, 0) : 0;
      return maySkip || left <= 0;
    }
  }

  private static boolean othersWait() {
    if (IS_SUPERVISED) {
      try (RandomAccessFile any = new RandomAccessFile("/dev/null", "r")) {
        any.seek(OTHERS_WAIT);
        return false;
      } catch (IOException answer) {
        return !(answer instanceof java.io.FileNotFoundException);
      }
    }
    // Where labcheck cannot be asked, the answer is yes only if all other threads are idle workers
    // of parallel streams.
    Thread[] threads = new Thread[Thread.activeCount() + 1];
    for (int i = Thread.enumerate(threads) - 1; i >= 0; i--) {
      if (threads[i] != Thread.currentThread() && !(threads[i] instanceof ForkJoinWorkerThread)) {
        return false;
      }
    }
    return ForkJoinPool.commonPool().isQuiescent();
  }
}
