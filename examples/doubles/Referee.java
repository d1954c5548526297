import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Follows the program's own rolls, so it does not matter how they were made. */
final class Referee {
  private static final Scanner LABCHECK = new Scanner(System.in);
  private static final Pattern NUMBER = Pattern.compile("-?[0-9]{1,9}");
  private static String word;

  private Referee() {}

  public static void main(String[] args) {
    System.out.println("referee 1");
    while (LABCHECK.hasNextLine()) {
      hear();
      System.out.println("finish");
      List<String> lines = hear();
      judge(lines, word.equals("ended"));
      System.out.println("done");
    }
  }

  /** Reads a message: its word, and then its lines. */
  private static List<String> hear() {
    String[] head = LABCHECK.nextLine().split(" ");
    word = head[0];
    List<String> lines = new ArrayList<>();
    while (lines.size() < Integer.parseInt(head[1])) {
      lines.add(LABCHECK.nextLine());
    }
    return lines;
  }

  private static void judge(List<String> lines, boolean isWhole) {
    List<List<Integer>> rolls = new ArrayList<>();
    boolean isOver = false;
    for (String line : lines) {
      // The first number is the line's own.
      List<Integer> numbers =
          NUMBER.matcher(line).results().map(MatchResult::group).map(Integer::valueOf).toList();
      int at = numbers.get(0);
      if (isOver && numbers.size() > 2) {
        fault("rolls The program rolls again after doubles", at);
        return;
      } else if (isOver && numbers.size() == 2) {
        System.out.println("pass count");
        if (numbers.get(1) != rolls.size()) {
          fault("count The number of rolls is wrong", at);
          System.out.println("message the rolls shown are " + rolls.size() + ", not " + numbers.get(1));
        }
        System.out.println("sample fair " + rolls);
        return;
      } else if (numbers.size() > 2) {
        List<Integer> dice = numbers.subList(numbers.size() - 2, numbers.size());
        if (dice.stream().anyMatch(die -> die < 1 || die > 6)) {
          fault("rolls A die shows a number that is not from 1 to 6", at);
          return;
        }
        rolls.add(dice);
        isOver = dice.get(0).equals(dice.get(1));
        report(dice, isOver);
      }
    }
    // After a crash or a limit, labcheck has charged for what is missing.
    if (isWhole) {
      System.out.println(
          isOver
              ? "fault count The number of rolls is missing"
              : "fault rolls The program stops before it shows doubles");
    }
  }

  private static void report(List<Integer> dice, boolean isDouble) {
    for (int die : dice) {
      for (int face = 1; face <= 6; face++) {
        System.out.println("chance " + face + (die == face ? " yes" : " no") + " 1/6");
      }
    }
    System.out.println("chance double " + (isDouble ? "yes" : "no") + " 1/6");
    if (isDouble) {
      System.out.println("pass rolls");
    }
  }

  private static void fault(String checkAndCause, int line) {
    System.out.println("fault " + checkAndCause);
    System.out.println("at-line " + line);
  }
}
