package indyscope;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Under {@code specialize=annotated}, makes every call of this method a site, which {@code optimize=native}
 * then specializes. Does nothing without the agent.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Specialize {
    CachePolicy policy() default CachePolicy.CACHE_ALL;

    /** Whether to leave out the code behind a branch until a call has taken it. */
    boolean lazy() default false;

    /** The most versions at one site under a {@code CACHE_ALL} policy, from 1 to 64. */
    int versions() default 8;
}
