package labcheck;

import java.util.GregorianCalendar;

/** Stands in for `new GregorianCalendar()`, which shows the time now. */
public class PinnedCalendar extends GregorianCalendar {
  private static final long serialVersionUID = 1;

  public PinnedCalendar() {
    super.setTimeInMillis(Dates.systemUTC().millis());
  }

  public PinnedCalendar(int year, int month, int day) {
    super(year, month, day);
  }
}
