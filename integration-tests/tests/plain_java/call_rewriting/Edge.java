/** Retries a call at each depth on the way back from a stack overflow. */
public class Edge {
    static final class Parcel {}

    private static Parcel waiting;
    private static Parcel received;

    static Parcel take() {
        Parcel parcel = waiting;
        waiting = null;
        return parcel;
    }

    static void receive() {
        received = take(); // site: take
    }

    static void descend() {
        try {
            descend();
        } catch (StackOverflowError atTheEdge) {
            receive();
        }
    }

    public static void main(String[] args) {
        receive();
        waiting = new Parcel();
        descend();
        System.out.println(received == null ? "lost" : "received");
    }
}
