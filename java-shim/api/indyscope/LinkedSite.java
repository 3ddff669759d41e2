package indyscope;

import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** An {@code invokedynamic} instruction, as its bootstrap method saw it. */
public final class LinkedSite {
    private final Class<?> caller;
    private final String name;
    private final MethodType type;
    private final List<Object> arguments;

    LinkedSite(Class<?> caller, String name, MethodType type, Object[] arguments) {
        this.caller = caller;
        this.name = name;
        this.type = type;
        this.arguments = Collections.unmodifiableList(Arrays.asList(arguments.clone()));
    }

    /** The class that holds the instruction. */
    public Class<?> caller() {
        return caller;
    }

    /** The instruction's own name. */
    public String name() {
        return name;
    }

    /** The types of the call's arguments and result. */
    public MethodType type() {
        return type;
    }

    /** The bootstrap method's static arguments. */
    public List<Object> arguments() {
        return arguments;
    }
}
