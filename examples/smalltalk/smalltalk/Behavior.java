package smalltalk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.SwitchPoint;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A class of the language. */
final class Behavior {
    private static final Map<String, Behavior> BY_NAME = new ConcurrentHashMap<>();
    /** For each selector, valid until a method of that name is defined in any class. */
    private static final Map<String, SwitchPoint> UNCHANGED = new ConcurrentHashMap<>();

    final String name;
    /** What the class's name stands for in code. */
    final Obj example = new Obj(this, 0, null);

    private final Behavior superclass;
    private final Map<String, MethodHandle> methods = new ConcurrentHashMap<>();

    Behavior(String name, Behavior superclass) {
        this.name = name;
        this.superclass = superclass;
        BY_NAME.put(name, this);
    }

    static Behavior named(String name) {
        Behavior behavior = BY_NAME.get(name);
        if (behavior == null) {
            throw new IllegalArgumentException("no class " + name);
        }
        return behavior;
    }

    static SwitchPoint unchanged(String selector) {
        return UNCHANGED.computeIfAbsent(selector, unused -> new SwitchPoint());
    }

    /** The method takes the message's arguments and then the receiver. */
    void define(String selector, MethodHandle method) {
        methods.put(selector, method);
        SwitchPoint old = UNCHANGED.remove(selector);
        if (old != null) {
            SwitchPoint.invalidateAll(new SwitchPoint[] {old});
        }
    }

    /** Null if the class does not understand the message. */
    MethodHandle find(String selector) {
        for (Behavior behavior = this; behavior != null; behavior = behavior.superclass) {
            MethodHandle method = behavior.methods.get(selector);
            if (method != null) {
                return method;
            }
        }
        return null;
    }
}
