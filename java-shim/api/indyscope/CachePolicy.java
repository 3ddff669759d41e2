package indyscope;

/**
 * How a site keeps the versions of a {@link Specialize} method.
 *
 * <p>An unchecked policy is a promise that nothing reachable from a {@link Static} parameter or field ever
 * changes. If it does, calls may return stale results. The agent's option {@code check-promises} finds that.
 */
public enum CachePolicy {
    /** One version for each tuple of constants. At the limit, the least used one is evicted. */
    CACHE_ALL,
    /** One version, replaced when the constants change. */
    CACHE_ONE,
    /** As {@link #CACHE_ALL}, with no guard on the contents of {@link Static} data. */
    CACHE_ALL_UNCHECKED,
    /** As {@link #CACHE_ONE}, with no guard on the contents of {@link Static} data. */
    CACHE_ONE_UNCHECKED
}
