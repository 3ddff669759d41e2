/** Starts a runtime by one of its classes, and runs none of the language's code. */
public class Embedding {
    public static void main(String[] args) throws ClassNotFoundException {
        Class.forName(args[0]);
    }
}
