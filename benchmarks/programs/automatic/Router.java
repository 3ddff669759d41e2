import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Matches request paths against a table of routes, and counts the requests of each route. */
public final class Router {
    private static final String[] RESOURCES = {"users", "orders", "products", "invoices", "carts", "reviews"};
    private static final String[] SUFFIXES = {"", "/:", "/:/history", "/:/items/:"};

    private final String[] routes;
    private final List<String> requests = new ArrayList<>();

    private Router() {
        routes = new String[RESOURCES.length * SUFFIXES.length];
        for (int i = 0; i < routes.length; i++) {
            routes[i] = "/api/" + RESOURCES[i / SUFFIXES.length] + SUFFIXES[i % SUFFIXES.length];
        }
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            requests.add(routes[random.nextInt(routes.length)].replace(":", Integer.toString(random.nextInt(99_999))));
        }
    }

    /** A colon in {@code route} matches one segment of {@code path}. */
    private static boolean matches(String route, String path) {
        int position = 0;
        for (int i = 0; i < route.length(); i++) {
            if (route.charAt(i) == ':') {
                while (position < path.length() && path.charAt(position) != '/') {
                    position++;
                }
            } else if (position == path.length() || path.charAt(position++) != route.charAt(i)) {
                return false;
            }
        }
        return position == path.length();
    }

    private int findRoute(String path) {
        for (int i = 0; i < routes.length; i++) {
            if (matches(routes[i], path)) {
                return i;
            }
        }
        return -1;
    }

    private Map<Integer, Integer> countRequests() {
        Map<Integer, Integer> counts = new TreeMap<>();
        for (String path : requests) {
            counts.merge(findRoute(path), 1, Integer::sum);
        }
        return counts;
    }

    public static void main(String[] args) throws Exception {
        Rounds.serve(new Router()::countRequests);
    }
}
