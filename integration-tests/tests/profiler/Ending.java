/** Ends in the way that its argument names. */
public class Ending {
    public static void main(String[] args) throws InterruptedException {
        System.out.println("ready to " + args[0]); // site: ready
        switch (args[0]) {
            case "exit":
                System.exit(3);
                break;
            case "throw":
                throw new IllegalStateException("uncaught");
            case "wait":
                Thread.sleep(Long.MAX_VALUE);
                break;
            default:
                break;
        }
    }
}
