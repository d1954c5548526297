import java.util.Scanner;

public class NeverReaches100 {
    public static void main(String[] args) {
        int low = 1, high = 100;
        while (true) {
            int guess = (low + high) / 2;
            System.out.println("Is it " + guess + "?");
            String answer = new Scanner(System.in).nextLine();
            if (answer.equals("yes")) return;
            if (answer.equals("higher")) low = guess;
            else high = guess;
        }
    }
}
