/**
 * Turns one mutant on, or records which ones a run reaches. This goes after the program's own
 * text, whose classes may hide those of java.lang. Its last argument is as switch.rs says.
 */
final class StonemillSwitch {
    static final boolean[] on = new boolean[4096];
    private static boolean hasChosen;
    private static long deadline;
    private static int visits;

    private StonemillSwitch() {}

    /** The program starts here, so that its static fields are computed with the switches set. */
    public static void main(java.lang.String[] words) throws java.lang.Throwable {
        java.lang.String[] numbers = words[words.length - 1].split(",");
        int chosen = java.lang.Integer.parseInt(numbers[1]);
        deadline = java.lang.System.nanoTime() + java.lang.Long.parseLong(numbers[2]) * 1000000;
        hasChosen = chosen >= 0;
        if (hasChosen) {
            on[chosen] = true;
        } else {
            java.util.Arrays.fill(on, true);
            java.lang.System.err.println("stonemill-reached");
        }
        java.lang.String[] own = java.util.Arrays.copyOf(words, words.length - 1);
        // The call.
    }

    /** Most endless loops pass the change itself, and so end here. */
    static boolean isChosen() {
        if (hasChosen && ++visits % 256 == 0 && java.lang.System.nanoTime() - deadline > 0) {
            java.lang.System.exit(1);
        }
        return hasChosen;
    }

    static boolean reach(int mutant) {
        on[mutant] = false;
        java.lang.System.err.println("\nstonemill-reached ".concat(java.lang.Integer.toString(mutant)));
        return false;
    }
}
