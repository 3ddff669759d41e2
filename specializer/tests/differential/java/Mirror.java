import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Numbers the classes, fields and objects that a case touches, and writes them as words. */
final class Mirror {
    private static final class Numbered<T> {
        final List<T> items = new ArrayList<>();
        final Map<T, Integer> ids;

        Numbered(Map<T, Integer> ids) {
            this.ids = ids;
        }

        int id(T item) {
            return ids.computeIfAbsent(item, absent -> {
                items.add(item);
                return items.size() - 1;
            });
        }
    }

    private final Numbered<Class<?>> classes = new Numbered<>(new HashMap<>());
    private final Numbered<Field> fields = new Numbered<>(new HashMap<>());
    private Numbered<Object> objects;
    private final Map<Integer, String> lastSent = new HashMap<>();
    private final List<Field> statics = new ArrayList<>();

    void forgetObjects() {
        objects = new Numbered<>(new IdentityHashMap<>());
        lastSent.clear();
        statics.clear();
    }

    int classId(Class<?> type) {
        return type == null ? -1 : classes.id(type);
    }

    Class<?> type(String id) {
        return classes.items.get(Integer.parseInt(id));
    }

    Object object(String id) {
        return objects.items.get(Integer.parseInt(id));
    }

    /** -2 for an object that has no id. */
    int findId(Object object) {
        return objects.ids.getOrDefault(object, -2);
    }

    int fieldId(Field field) {
        return fields.id(field);
    }

    void watchStatic(String id) {
        statics.add(fields.items.get(Integer.parseInt(id)));
    }

    static byte[] classFile(Class<?> type) throws IOException {
        if (type.getName().contains("$$Lambda") && !type.isArray()) {
            String[] parts = type.getName().split("/");
            String name = parts[0].replace('.', '/');
            return Files.readAllBytes(Runtime.version().feature() >= 21
                    ? Path.of("DUMP_LAMBDA_PROXY_CLASS_FILES", name + "." + parts[1] + ".class")
                    : Path.of(name + ".class"));
        }
        try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return file == null ? new byte[0] : file.readAllBytes();
        }
    }

    String word(Class<?> declared, Object value) {
        if (value == null) {
            return "N0";
        } else if (!declared.isPrimitive()) {
            return "O" + objects.id(value);
        } else if (value instanceof Float) {
            return "F" + Float.floatToRawIntBits((Float) value);
        } else if (value instanceof Double) {
            return "D" + Double.doubleToRawLongBits((Double) value);
        } else if (value instanceof Character) {
            return "I" + (int) (Character) value;
        } else if (value instanceof Boolean) {
            return (Boolean) value ? "I1" : "I0";
        }
        return (value instanceof Long ? "J" : "I") + value;
    }

    /** Appends {@code |ID CLASS KEY=WORD...} for each object that is new or has changed. */
    void describeChanges(StringBuilder out) throws IllegalAccessException {
        for (int id = -1; id < objects.items.size(); id++) {
            String text = id < 0 ? "-1" + describe(null, statics) : describe(objects.items.get(id));
            if (!text.equals(lastSent.put(id, text))) {
                out.append('|').append(id).append(' ').append(text);
            }
        }
    }

    private String describe(Object object) throws IllegalAccessException {
        Class<?> type = object.getClass();
        StringBuilder text = new StringBuilder().append(classId(type));
        if (type.isArray()) {
            for (int i = 0; i < Array.getLength(object); i++) {
                text.append(' ').append(i).append('=').append(word(type.getComponentType(), Array.get(object, i)));
            }
            return text.toString();
        }
        List<Field> own = new ArrayList<>();
        for (; type != null && type != Class.class; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    own.add(field);
                }
            }
        }
        return text.append(describe(object, own)).toString();
    }

    private String describe(Object holder, List<Field> own) throws IllegalAccessException {
        StringBuilder text = new StringBuilder();
        for (Field field : own) {
            Field known = fields.items.get(fieldId(field));
            if (known.trySetAccessible()) {
                text.append(' ').append(fieldId(known)).append('=').append(word(known.getType(), read(known, holder)));
            }
        }
        return text.toString();
    }

    /** A string's cached hash changes without the program's knowing, so its length says whether it has one. */
    private static Object read(Field field, Object holder) throws IllegalAccessException {
        if (holder instanceof String && field.getName().equals("hash")) {
            return ((String) holder).length() % 2 * holder.hashCode();
        }
        return holder instanceof String && field.getName().equals("hashIsZero") ? false : field.get(holder);
    }
}
