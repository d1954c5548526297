import java.util.Scanner;

public class Spread {
    public static void main(String[] args) {
        System.out.println("Number of temperatures (1-12):");
        int n = new Scanner(System.in).nextInt();
        double sum = 0, squares = 0;
        for (int i = 1; i <= n; i++) {
            System.out.print("Temperature " + i + ": ");
            double t = new Scanner(System.in).nextDouble();
            sum += t;
            squares += t * t;
        }
        double mean = sum / n;
        System.out.println("The mean is " + mean + "C, give or take " + Math.sqrt(Math.max(0, squares / n - mean * mean)) + ".");
    }
}
