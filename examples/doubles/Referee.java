import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Follows the program's own rolls, so it does not matter how they were made. */
final class Referee extends LabcheckReferee {
  private static final Pattern NUMBER = Pattern.compile("-?[0-9]{1,9}");

  public static void main(String[] args) throws Exception {
    new Referee().serve();
  }

  @Override
  protected void judge(Run run) {
    List<List<Integer>> rolls = new ArrayList<>();
    boolean isOver = false;
    for (Line line : run.finish()) {
      List<Integer> numbers = numbers(line.text());
      int at = line.number();
      if (isOver && numbers.size() > 1) {
        run.fault(new Fault("rolls", "The program rolls again after doubles").atLine(at));
        return;
      } else if (isOver && numbers.size() == 1) {
        run.pass("count");
        if (numbers.get(0) != rolls.size()) {
          String message = "the rolls shown are " + rolls.size() + ", not " + numbers.get(0);
          run.fault(new Fault("count", "The number of rolls is wrong", message).atLine(at));
        }
        run.sample("fair", rolls.toString());
        return;
      } else if (numbers.size() > 1) {
        List<Integer> dice = numbers.subList(numbers.size() - 2, numbers.size());
        if (dice.stream().anyMatch(die -> die < 1 || die > 6)) {
          run.fault(new Fault("rolls", "A die shows a number that is not from 1 to 6").atLine(at));
          return;
        }
        rolls.add(dice);
        isOver = dice.get(0).equals(dice.get(1));
        report(run, dice, isOver);
      }
    }
    // After a crash or a limit, labcheck has charged for what is missing.
    if (!run.cutOff()) {
      run.fault(
          isOver
              ? new Fault("count", "The number of rolls is missing")
              : new Fault("rolls", "The program stops before it shows doubles"));
    }
  }

  private static List<Integer> numbers(String text) {
    return NUMBER.matcher(text).results().map(MatchResult::group).map(Integer::valueOf).toList();
  }

  private static void report(Run run, List<Integer> dice, boolean isDouble) {
    for (int die : dice) {
      for (int face = 1; face <= 6; face++) {
        run.chance(String.valueOf(face), die == face, 1.0 / 6);
      }
    }
    run.chance("double", isDouble, 1.0 / 6);
    if (isDouble) {
      run.pass("rolls");
    }
  }
}
