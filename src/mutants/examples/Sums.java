import java.util.Scanner;

/** The greatest sum of neighbours, and some other figures. It has a little of all that is changed. */
public class Sums {
    public static void main(String[] words) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt(), odd = 0;
        long[] a = new long[n];
        long sum = 0, best;
        best = Long.MIN_VALUE;
        for (int i = 0; i < n; i++) {
            a[i] = in.nextLong();
            if (sum < 0) sum = 0;
            sum += a[i];
            best = Math.max(best, sum);
            if (a[i] == 0 || Math.abs(a[i]) % 2 == 0) continue;
            odd++;
        }
        String word = odd > 1 ? "many" : "few", twofold = word + word;
        System.out.println(best * n + " " + odd / 2 + " " + twofold);
    }
}
