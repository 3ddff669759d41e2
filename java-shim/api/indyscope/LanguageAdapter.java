package indyscope;

import java.util.Set;

/**
 * Tells indyscope how the sites of one bootstrap method read in their own language. Register it with {@link
 * LanguageAdapters#register}; implement {@link CachingAdapter} to get inline caches too.
 *
 * <p>The agent calls these methods on the program's threads, inside linkage and inside calls. So they must be
 * quick and thread-safe, and must run no code of the language. If one throws, the agent does without its answer.
 */
public interface LanguageAdapter {
    /** What {@link #receiver} returns for a site that has none. */
    int NO_RECEIVER = -1;

    /** The index of the argument that is the site's receiver. */
    default int receiver(LinkedSite site) {
        return site.type().parameterCount() > 0 ? 0 : NO_RECEIVER;
    }

    /** The operation as the language's user knows it, such as a message's selector. */
    default String operation(LinkedSite site) {
        return site.name();
    }

    /** The source file that holds the site, or null for what the class file says. */
    default String file(LinkedSite site) {
        return null;
    }

    /** The language's method that holds the site, or null for what the class file says. */
    default String method(LinkedSite site) {
        return null;
    }

    /** The site's source line, or 0 for what the class file says. */
    default int line(LinkedSite site) {
        return 0;
    }

    /**
     * An object whose identity stands for the type of {@code value}, which is any argument or result but null.
     * It is compiled into the site, so it should be a load or two.
     */
    Object typeKey(Object value);

    /** The name of the type that {@link #typeKey} gave this key for. */
    String typeName(Object key);

    /** Whether the exception is the language's way to return or jump, and so no error. */
    default boolean isNonLocalReturn(Throwable thrown) {
        return false;
    }

    /**
     * The runtime's methods that look up a target which the site has not cached, each as {@code CLASS::METHOD} with
     * the class's binary name. Time in them, and in the JDK code that they call, counts as dispatch. Called once.
     */
    default Set<String> fallbackMethods() {
        return Set.of();
    }
}
