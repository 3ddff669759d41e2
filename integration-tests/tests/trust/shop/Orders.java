package shop;

import java.util.function.IntSupplier;

/** Calls two sites a known number of times, makes garbage, and prints a stack trace through a lambda. */
public class Orders {
    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 96_000; i++) {
            int number = i;
            IntSupplier price = () -> number % 7; // site: lambda
            String label = "order " + number; // site: concat
            sum += price.getAsInt() + label.length();
            if (i == 48_000) {
                System.gc();
            }
        }
        System.out.println("sum " + sum);
        Runnable trace = () -> {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                System.out.println("at " + frame.getClassName() + "." + frame.getMethodName());
            }
        };
        trace.run();
    }
}
