package indyscope;

/**
 * The one way into the agent. The JVM looks for a native method in its agent libraries too, so this
 * loads no library and works from any class loader.
 */
final class AgentLink {
    private AgentLink() {}

    /** Returns null without the agent. */
    static Reply sendCommand(String command, String... arguments) {
        byte[] bytes;
        try {
            bytes = call1(command, String.join("\0", arguments));
        } catch (UnsatisfiedLinkError noAgent) {
            return null;
        }
        if (bytes == null) {
            return null;
        }
        Reply reply = new Reply(bytes);
        String error = reply.readText();
        if (!error.isEmpty()) {
            throw new IllegalArgumentException(error);
        }
        return reply;
    }

    /** The digit is the version of the replies' layout: an agent with another one is not found. */
    private static native byte[] call1(String command, String arguments);
}
