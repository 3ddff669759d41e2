package indyscope;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.SwitchPoint;
import java.util.List;
import java.util.Objects;

/** A handle that an inline cache may call until one of its switch points is invalidated. */
public final class CachedTarget {
    final MethodHandle handle;
    final List<SwitchPoint> validWhile;

    /** The handle must have exactly the {@linkplain LinkedSite#type type of the site}. */
    public CachedTarget(MethodHandle handle, SwitchPoint... validWhile) {
        this.handle = Objects.requireNonNull(handle, "handle");
        this.validWhile = List.of(validWhile);
    }
}
