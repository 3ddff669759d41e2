package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import jdk.internal.loader.BuiltinClassLoader;
import jdk.internal.misc.Unsafe;
import sun.invoke.util.Wrapper;

/**
 * One callee's access to the heap, for the compiler thread. Rust names objects by the ids given here, with 0
 * for null. An id keeps nothing alive past {@link #release}.
 */
final class IndyscopeHandleTable {
    /** The layout of a class description. */
    static final int FLAGS_INDEX = 0;
    static final int INITIALIZED_INDEX = 1;
    static final int SUPERCLASS_INDEX = 2;
    static final int COMPONENT_INDEX = 3;
    static final int INTERFACES_INDEX = 4;

    private static final int MAX_OBJECTS = 1 << 14;
    private static final int MAX_PERMANENT_STRING_LENGTH = 1024;
    private static final int MAX_ARRAY_BYTES = 16 << 20;
    /** {@code Class.getInterfaces} would fill {@code reflectionData}, which guards on final fields test. */
    private static final MemberName INTERFACES_GETTER = IndyscopeJdk.either(
            MethodHandleNatives.Constants.REF_invokeSpecial, Class.class, "getInterfaces0", "getInterfaces0", Class[].class);
    private static final String LETTERS = "ZBCSIJFD";
    private static final long[] FIRST_ELEMENTS = firstElements();

    private static final class Entry extends WeakReference<Object> {
        final int id;
        /** Set while in use, so that nothing is collected halfway through specializing. */
        Object strongReference;

        Entry(Object object, int id) {
            super(object);
            this.id = id;
            strongReference = object;
        }
    }

    private final Map<Integer, Entry> byId = new HashMap<>();
    /** Keyed by the class's name, since an identity hash would change the hashes that the program gets later. */
    private final Map<String, List<Entry>> byClassName = new HashMap<>();
    private int lastId;

    void release() {
        byClassName.clear();
        for (Iterator<Entry> each = byId.values().iterator(); each.hasNext(); ) {
            Entry entry = each.next();
            Object object = entry.get();
            entry.strongReference = null;
            if (object == null) {
                each.remove();
            } else {
                getBucket(object).add(entry);
            }
        }
    }

    private List<Entry> getBucket(Object object) {
        String name = (object instanceof Class ? (Class<?>) object : object.getClass()).getName();
        byClassName.putIfAbsent(name, new ArrayList<>());
        return byClassName.get(name);
    }

    @IndyscopeBinding
    int getId(Object object) {
        if (object == null) {
            return 0;
        }
        List<Entry> bucket = getBucket(object);
        for (Entry entry : bucket) {
            if (entry.get() == object) {
                entry.strongReference = object;
                return entry.id;
            }
        }
        if (byId.size() == MAX_OBJECTS) {
            throw new IllegalStateException("handle table is full: MAX_OBJECTS=" + MAX_OBJECTS);
        }
        Entry entry = new Entry(object, ++lastId);
        bucket.add(entry);
        byId.put(lastId, entry);
        return lastId;
    }

    @IndyscopeBinding
    Object get(int id) {
        Entry entry = byId.get(id);
        if (entry == null || (entry.strongReference = entry.get()) == null) {
            throw new IllegalStateException("a constant has been collected");
        }
        return entry.strongReference;
    }

    /** Whether a permanent strong reference to it costs the program nothing that it could notice. */
    @IndyscopeBinding
    boolean isPermanent(int id) {
        Object object = get(id);
        return object instanceof String && ((String) object).length() <= MAX_PERMANENT_STRING_LENGTH
                || object instanceof Boolean
                || object instanceof Class && neverUnloads((Class<?>) object)
                || object instanceof Enum && neverUnloads(object.getClass());
    }

    private static boolean neverUnloads(Class<?> type) {
        ClassLoader loader = IndyscopeJdk.loaderOf(type);
        return (loader == null || loader instanceof BuiltinClassLoader) && type.getName().indexOf('/') < 0;
    }

    @IndyscopeBinding
    int getIdentityHash(int id) {
        return System.identityHashCode(get(id));
    }

    @IndyscopeBinding
    int getClassOf(int id) {
        return getId(get(id).getClass());
    }

    @IndyscopeBinding
    int[] describeClass(int id) throws Throwable {
        Class<?> type = type(id);
        Class<?>[] interfaces = getInterfaces(type);
        Class<?> element = type.getComponentType();
        int[] words = new int[INTERFACES_INDEX + interfaces.length];
        words[FLAGS_INDEX] = type.getModifiers();
        words[INITIALIZED_INDEX] = type.isArray() || !UNSAFE.shouldBeInitialized(type) ? 1 : 0;
        words[SUPERCLASS_INDEX] = getId(type.isInterface() ? Object.class : type.getSuperclass());
        words[COMPONENT_INDEX] = getId(element == null || element.isPrimitive() ? null : element);
        for (int i = 0; i < interfaces.length; i++) {
            words[INTERFACES_INDEX + i] = getId(interfaces[i]);
        }
        return words;
    }

    private static Class<?>[] getInterfaces(Class<?> type) throws Throwable {
        Object interfaces = MethodHandle.linkToSpecial((Object) type, INTERFACES_GETTER);
        return (Class<?>[]) interfaces;
    }

    @IndyscopeBinding
    String[] getBootstrapArguments(int type, int poolIndex) {
        return IndyscopeBootstraps.readArguments(type(type), poolIndex);
    }

    /** The class itself, and all its superclasses and interfaces. */
    @IndyscopeBinding
    int[] listSupertypes(int id) throws Throwable {
        List<Class<?>> types = new ArrayList<>(List.of(type(id)));
        for (int i = 0; i < types.size(); i++) {
            List<Class<?>> direct = new ArrayList<>(List.of(getInterfaces(types.get(i))));
            direct.add(types.get(i).getSuperclass());
            for (Class<?> type : direct) {
                if (type != null && !types.contains(type)) {
                    types.add(type);
                }
            }
        }
        int[] ids = new int[types.size()];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = getId(types.get(i));
        }
        return ids;
    }

    @IndyscopeBinding
    int getLoader(int type) {
        return getId(IndyscopeJdk.loaderOf(type(type)));
    }

    @IndyscopeBinding
    int findBootClass(String name) {
        try {
            return getId(Class.forName(name, false, null));
        } catch (ClassNotFoundException absent) {
            return 0;
        }
    }

    @IndyscopeBinding
    boolean isRecord(int id) {
        Class<?> superclass = type(id).getSuperclass();
        return superclass != null && superclass.getName().equals("java.lang.Record");
    }

    @IndyscopeBinding
    int getArrayClass(int element) {
        return getId(Array.newInstance(type(element), 0).getClass());
    }

    @IndyscopeBinding
    long getFieldOffset(int type, String name) {
        return UNSAFE.objectFieldOffset(type(type), name);
    }

    /** A field's bits, or the id of what it refers to. With no object, the field is static. */
    @IndyscopeBinding
    long readField(int id, int declaringType, long offset, char letter) {
        Object holder = id == 0 ? type(declaringType) : type(declaringType).cast(get(id));
        switch (letter) {
            case 'Z': case 'B': return UNSAFE.getByte(holder, offset);
            case 'C': return UNSAFE.getChar(holder, offset);
            case 'S': return UNSAFE.getShort(holder, offset);
            case 'I': case 'F': return UNSAFE.getInt(holder, offset);
            case 'J': case 'D': return UNSAFE.getLong(holder, offset);
            default: return getId(IndyscopeJdk.getReference(holder, offset));
        }
    }

    @IndyscopeBinding
    int getLength(int array) {
        return Array.getLength(get(array));
    }

    @IndyscopeBinding
    int getElement(int array, int index) {
        return getId(((Object[]) get(array))[index]);
    }

    @IndyscopeBinding
    byte[] copyBytes(int id) {
        Object array = get(id);
        if (byteSize(array) > MAX_ARRAY_BYTES) {
            throw new IllegalStateException("array of " + byteSize(array) + " bytes exceeds MAX_ARRAY_BYTES=" + MAX_ARRAY_BYTES);
        }
        byte[] bytes = new byte[(int) byteSize(array)];
        UNSAFE.copyMemory(array, firstElementOf(array), bytes, getArrayBaseOffset('B'), bytes.length);
        return bytes;
    }

    @IndyscopeBinding
    int internString(int[] units) {
        char[] text = new char[units.length];
        for (int i = 0; i < text.length; i++) {
            text[i] = (char) units[i];
        }
        return getId(new String(text).intern());
    }

    private Class<?> type(int id) {
        return (Class<?>) get(id);
    }

    static long firstElementOf(Object primitiveArray) {
        return FIRST_ELEMENTS[LETTERS.indexOf(Wrapper.basicTypeChar(primitiveArray.getClass().getComponentType()))];
    }

    static long byteSize(Object primitiveArray) {
        return (long) Array.getLength(primitiveArray) * UNSAFE.arrayIndexScale(primitiveArray.getClass());
    }

    /** The offset of element 0 in a primitive array. */
    @IndyscopeBinding
    long getArrayBaseOffset(int letter) {
        return FIRST_ELEMENTS[LETTERS.indexOf(letter)];
    }

    /** By reflection, since these constants are {@code int} in some releases and {@code long} in others. */
    private static long[] firstElements() {
        long[] offsets = new long[LETTERS.length()];
        try {
            for (int i = 0; i < offsets.length; i++) {
                String name = "ARRAY_" + Wrapper.forBasicType(LETTERS.charAt(i)).name() + "_BASE_OFFSET";
                offsets[i] = Unsafe.class.getField(name).getLong(null);
            }
        } catch (ReflectiveOperationException absent) {
            throw new InternalError(absent);
        }
        return offsets;
    }
}
