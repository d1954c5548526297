package labcheck;

/**
 * Arithmetic that notes an overflow, for a lab's reference. A call on which that happens is outside
 * the task. Each method gives what the operator would, so the reference goes on as it always did.
 * For {@code x += y}, the one named with "Operand" is given both, and gives back {@code y}.
 */
public final class Exact {
  static boolean hasOverflowed;

  private Exact() {}

  private static int narrowed(long whole) {
    hasOverflowed |= whole != (int) whole;
    return (int) whole;
  }

  /** A result that has wrapped round is nowhere near its estimate. */
  private static long checked(long result, double estimate) {
    hasOverflowed |= Math.abs(estimate - result) > 1e18;
    return result;
  }

  public static int add(int a, int b) {
    return narrowed((long) a + b);
  }

  public static long add(long a, long b) {
    return checked(a + b, (double) a + b);
  }

  public static float add(float a, float b) {
    return a + b;
  }

  public static double add(double a, double b) {
    return a + b;
  }

  public static int addOperand(int a, int b) {
    add(a, b);
    return b;
  }

  public static long addOperand(long a, long b) {
    add(a, b);
    return b;
  }

  public static double addOperand(double a, double b) {
    return b;
  }

  public static int subtract(int a, int b) {
    return narrowed((long) a - b);
  }

  public static long subtract(long a, long b) {
    return checked(a - b, (double) a - b);
  }

  public static float subtract(float a, float b) {
    return a - b;
  }

  public static double subtract(double a, double b) {
    return a - b;
  }

  public static int subtractOperand(int a, int b) {
    subtract(a, b);
    return b;
  }

  public static long subtractOperand(long a, long b) {
    subtract(a, b);
    return b;
  }

  public static double subtractOperand(double a, double b) {
    return b;
  }

  public static int multiply(int a, int b) {
    return narrowed((long) a * b);
  }

  public static long multiply(long a, long b) {
    return checked(a * b, (double) a * b);
  }

  public static float multiply(float a, float b) {
    return a * b;
  }

  public static double multiply(double a, double b) {
    return a * b;
  }

  public static int multiplyOperand(int a, int b) {
    multiply(a, b);
    return b;
  }

  public static long multiplyOperand(long a, long b) {
    multiply(a, b);
    return b;
  }

  public static double multiplyOperand(double a, double b) {
    return b;
  }

  public static String add(String a, String b) {
    return a + b;
  }

  public static String add(String a, Object b) {
    return a + b;
  }

  public static String add(Object a, String b) {
    return a + b;
  }

  public static String addOperand(String a, Object b) {
    return String.valueOf(b);
  }

  public static long toInt(long whole) {
    return narrowed(whole);
  }

  public static double toInt(double number) {
    hasOverflowed |= Math.abs(number) > Integer.MAX_VALUE;
    return number;
  }

  public static Object toInt(Object boxed) {
    return boxed instanceof Character ? (int) (Character) boxed : boxed;
  }

  public static long toLong(long whole) {
    return whole;
  }

  /** Past this, a double no longer holds every whole number. */
  public static double toLong(double number) {
    hasOverflowed |= Math.abs(number) > 0x1p53;
    return number;
  }
}
