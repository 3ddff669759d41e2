package indyscope;

/**
 * An adapter that promises that a site's target depends only on the {@linkplain #typeKey type key} of its
 * receiver. With {@code optimize=pic}, hot sites then call what {@link #lookup} gave and skip their own target.
 */
public interface CachingAdapter extends LanguageAdapter {
    /**
     * What the site does for every receiver with this key, or null to leave those calls to the site.
     *
     * <p>Read each switch point before what it protects, and invalidate it after changing that: then a change
     * that races with this method is not lost.
     */
    CachedTarget lookup(LinkedSite site, Object key);
}
