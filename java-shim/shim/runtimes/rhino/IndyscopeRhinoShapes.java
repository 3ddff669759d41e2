package java.lang.invoke;

import static java.lang.invoke.IndyscopeJavaScript.MAX_NAMED_PROPERTIES;
import static java.lang.invoke.IndyscopeRuntimes.beside;

import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Gives Rhino's objects the shapes that it does not keep: each is a hash table, and objects whose first
 * properties have the same names count as one type. Takes no lock, and runs none of Rhino's code.
 */
final class IndyscopeRhinoShapes {
    private static final int TABLE_SIZE = 4096;
    private static final int MAX_PROBES = 8;

    /** A type key. */
    static final class Shape {
        private final long hash;
        final String name;

        Shape(long hash, String name) {
            this.hash = hash;
            this.name = name;
        }
    }

    private final AtomicReferenceArray<Shape> shapes = new AtomicReferenceArray<>(TABLE_SIZE);
    private final Class<?> hashSlotMap;
    private final IndyscopeField slotMap;
    /** In 1.8, the map inside its container. In 1.9, the only slot of a map that has one. */
    private final IndyscopeField content;

    private final IndyscopeField firstSlot;
    private final IndyscopeField nextSlot;
    private final IndyscopeField slotName;
    private final IndyscopeField slotIndexOrHash;

    /** {@code object} is the class {@code ScriptableObject}. */
    IndyscopeRhinoShapes(Class<?> object) throws ReflectiveOperationException {
        String prefix = object.getPackageName() + ".";
        Class<?> map = beside(object, prefix + "SlotMap");
        Class<?> slot = beside(object, prefix + "Slot");
        if (object.getSuperclass() == Object.class) {
            Class<?> container = beside(object, prefix + "SlotMapContainer");
            slotMap = new IndyscopeField(object, "slotMap", container);
            content = new IndyscopeField(container, "map", map);
        } else {
            slotMap = new IndyscopeField(object.getSuperclass(), "slotMap", map);
            content = new IndyscopeField(beside(object, prefix + "SlotMapOwner$SingleEntrySlotMap"), "slot", slot);
        }
        hashSlotMap = beside(object, prefix + "HashSlotMap");
        firstSlot = new IndyscopeField(beside(object, prefix + "EmbeddedSlotMap"), "firstAdded", slot);
        nextSlot = new IndyscopeField(slot, "orderedNext", slot);
        slotName = new IndyscopeField(slot, "name", Object.class);
        slotIndexOrHash = new IndyscopeField(slot, "indexOrHash", int.class);
        shapes.compareAndSet(0, null, new Shape(0, "{}"));
    }

    /** Returns the shape of {@code object}, or null if it has thousands of properties or the table is full. */
    @IndyscopeHidden
    Shape findShape(Object object) {
        Object map = slotMap.of(object);
        map = content.isIn(map) ? content.of(map) : map;
        if (hashSlotMap.isInstance(map)) {
            return null;
        }
        Object first = nextSlot.isIn(map) ? map : firstSlot.of(map);
        long hash = 0;
        Object slot = first;
        for (int count = 0; slot != null && count < MAX_NAMED_PROPERTIES; count++) {
            hash = (hash + slotIndexOrHash.intOf(slot) + 1) * 0x9E3779B97F4A7C15L;
            slot = nextSlot.of(slot);
        }
        hash += slot == null ? 0 : 1;
        for (int probe = 0; probe < MAX_PROBES; probe++) {
            int index = (int) (hash >>> 40) + probe & TABLE_SIZE - 1;
            if (shapes.get(index) == null) {
                shapes.compareAndSet(index, null, new Shape(hash, formatShape(first)));
            }
            if (shapes.get(index).hash == hash) {
                return shapes.get(index);
            }
        }
        return null;
    }

    private String formatShape(Object first) {
        StringJoiner names = new StringJoiner(", ", "{", "}");
        Object slot = first;
        for (int count = 0; slot != null && count < MAX_NAMED_PROPERTIES; count++) {
            Object name = slotName.of(slot);
            names.add(name instanceof String ? (String) name : name == null ? Integer.toString(slotIndexOrHash.intOf(slot)) : "[symbol]");
            slot = nextSlot.of(slot);
        }
        return (slot == null ? names : names.add("and more")).toString();
    }
}
