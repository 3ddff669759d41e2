final class Greeting {
    static String to(String name) {
        String loud = name.toUpperCase(java.util.Locale.ROOT);
        return "welcome " + loud;
    }
}
