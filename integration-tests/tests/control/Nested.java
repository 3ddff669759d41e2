import java.util.Scanner;

/** Waits for a line three calls deep in one site, the `hashCode` of a record, again and again. */
public class Nested {
    static final Scanner input = new Scanner(System.in);

    record Box(Object content) {}

    static class Waiter {
        @Override
        public int hashCode() {
            System.out.println("inside");
            return input.nextLine().length();
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }

    public static void main(String[] arguments) {
        System.out.println("ready");
        while (input.hasNextLine()) {
            input.nextLine();
            new Box(new Box(new Box(new Waiter()))).hashCode();
            System.out.println("outside");
        }
    }
}
