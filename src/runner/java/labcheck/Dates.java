package labcheck;

import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;

/** Every way of asking for the date, so that they all agree. patch.rs sends `X.now` to `nowX`. */
public final class Dates {
  private Dates() {}

  public static Instant nowInstant() {
    return Instant.ofEpochSecond(0, Pins.nanoTime());
  }

  public static LocalDate nowLocalDate() {
    return LocalDate.now(systemUTC());
  }

  public static LocalDate nowLocalDate(ZoneId zone) {
    return LocalDate.now(system(zone));
  }

  public static LocalTime nowLocalTime() {
    return LocalDateTime.ofInstant(nowInstant(), ZoneOffset.UTC).toLocalTime();
  }

  public static LocalTime nowLocalTime(ZoneId zone) {
    return LocalTime.now(system(zone));
  }

  public static LocalDateTime nowLocalDateTime() {
    return LocalDateTime.ofInstant(nowInstant(), ZoneOffset.UTC);
  }

  public static LocalDateTime nowLocalDateTime(ZoneId zone) {
    return LocalDateTime.now(system(zone));
  }

  public static ZonedDateTime nowZonedDateTime() {
    return ZonedDateTime.now(systemUTC());
  }

  public static ZonedDateTime nowZonedDateTime(ZoneId zone) {
    return ZonedDateTime.now(system(zone));
  }

  public static OffsetDateTime nowOffsetDateTime() {
    return OffsetDateTime.now(systemUTC());
  }

  public static OffsetDateTime nowOffsetDateTime(ZoneId zone) {
    return OffsetDateTime.now(system(zone));
  }

  public static OffsetTime nowOffsetTime() {
    return OffsetTime.now(systemUTC());
  }

  public static OffsetTime nowOffsetTime(ZoneId zone) {
    return OffsetTime.now(system(zone));
  }

  public static Year nowYear() {
    return Year.now(systemUTC());
  }

  public static Year nowYear(ZoneId zone) {
    return Year.now(system(zone));
  }

  public static YearMonth nowYearMonth() {
    return YearMonth.now(systemUTC());
  }

  public static YearMonth nowYearMonth(ZoneId zone) {
    return YearMonth.now(system(zone));
  }

  public static MonthDay nowMonthDay() {
    return MonthDay.now(systemUTC());
  }

  public static MonthDay nowMonthDay(ZoneId zone) {
    return MonthDay.now(system(zone));
  }

  public static Calendar getInstance() {
    return new PinnedCalendar();
  }

  public static Clock systemUTC() {
    return system(ZoneOffset.UTC);
  }

  public static Clock systemDefaultZone() {
    return system(ZoneId.systemDefault());
  }

  /** A `t1` trial does not pin what goes through here. */
  public static Clock system(ZoneId zone) {
    return World.current.isT1 ? Clock.system(zone) : new PinnedClock(zone);
  }

  private static final class PinnedClock extends Clock {
    private final ZoneId zone;

    PinnedClock(ZoneId zone) {
      this.zone = zone;
    }

    @Override
    public ZoneId getZone() {
      return zone;
    }

    @Override
    public Clock withZone(ZoneId other) {
      return new PinnedClock(other);
    }

    @Override
    public Instant instant() {
      return nowInstant();
    }
  }
}
