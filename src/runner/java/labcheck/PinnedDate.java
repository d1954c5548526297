package labcheck;

import java.util.Date;

/** Stands in for `new Date()`, with which programs seed their generators. */
public class PinnedDate extends Date {
  private static final long serialVersionUID = 1;

  public PinnedDate() {
    super(Pins.currentTimeMillis());
  }

  public PinnedDate(long time) {
    super(time);
  }

  @SuppressWarnings("deprecation")
  public PinnedDate(int year, int month, int day) {
    super(year, month, day);
  }
}
