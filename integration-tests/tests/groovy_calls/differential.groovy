// Runs the operations that `optimize` rewrites on random operands, changes metaclasses at random moments, and
// prints every result, exception, side effect and stack frame of the program. Its argument is the seed.
// It answers the line "warm", which changes nothing and makes every site hot, and the number of a random step.
import groovy.transform.CompileStatic

class Log {
    static final StringBuilder EFFECTS = new StringBuilder()

    @CompileStatic
    static void add(String effect) { EFFECTS.append(effect).append(' ') }
}

enum Color { RED, GREEN }

class Bean {
    String name = 'bean'
    int count
    final String fixed = 'fixed'
    private Object secret = 1
    public Object exposed

    void setChecked(Object value) { throw new IOException('setChecked') }

    Object getChecked() { throw new MissingPropertyException('inner', Bean) }

    void setWrapped(Object value) { throw new GroovyRuntimeException('outer', new IllegalStateException('inner')) }

    Object describe() { Log.add('describe'); name }

    Object describe(Object value) { 'object' }

    Object describe(String value) { 'string' }

    Object fail(Object value) { value ? noSuchMethod() : { throw new IOException('fail') }() }

    void writeOwn(String property, Object value) { this."$property" = value }

    Object readOwn(String property) { this."$property" }

    Object callOwn(String method, Object value) { "$method"(value) }

    void writeInClosure(Object target, Object value) { [target].each { it.secret = value } }
}

class DerivedBean extends Bean {
    boolean asBoolean() { Log.add('asBoolean'); count % 2 == 0 }

    boolean equals(Object other) { Log.add('equals'); other instanceof Bean }

    boolean isCase(Object value) { Log.add('isCase'); value instanceof Number }
}

class HookedBean extends Bean {
    void setProperty(String property, Object value) {
        Log.add('setProperty')
        getMetaClass().setProperty(this, property, value)
    }

    Object getProperty(String property) {
        Log.add('getProperty')
        getMetaClass().getProperty(this, property)
    }
}

class Missing {
    Object methodMissing(String method, Object arguments) { Log.add('methodMissing'); method }

    Object propertyMissing(String property) { Log.add('read'); property }

    void propertyMissing(String property, Object value) { Log.add('write') }

    Object isCase(Object value) { value }
}

class Version implements Comparable<Version> {
    int count

    int compareTo(Version other) { Log.add('compareTo'); count <=> other.count }
}

class LoggingMetaClass extends DelegatingMetaClass {
    LoggingMetaClass(MetaClass delegate) { super(delegate) }

    @CompileStatic
    Object invokeMethod(Object receiver, String method, Object[] arguments) {
        Log.add('invokeMethod')
        super.invokeMethod(receiver, method, arguments)
    }
}

class Category {
    static Object describe(Bean self) { 'category' }

    static void setName(Bean self, String value) { Log.add('category') }

    static boolean asBoolean(Version self) { false }

    static boolean isCase(String self, Object value) { true }
}

@CompileStatic
class Static {
    static boolean isTrue(Object value) { value ? true : false }

    static Object convert(Object value) { String text = value as String; text }

    static int dereference(Object value) { (value as List).size() }

    static Object callClosure(Closure<?> closure, Object[] arguments) { closure.call(arguments) }

    static String format(Object value) {
        if (value instanceof List) {
            return ((List<?>) value).collect { format(it) }.toString()
        }
        boolean isPrintable = value instanceof CharSequence || value instanceof Number || value instanceof Boolean || value instanceof Enum
        value == null ? 'null' : value.getClass().name + (isPrintable ? '=' + value.toString() : '')
    }

    static String formatException(Throwable thrown) {
        // The suggestions in a message depend on the order of reflection, and are slow to compute.
        String message = thrown instanceof MissingMethodException ? ((MissingMethodException) thrown).method
                : thrown instanceof MissingPropertyException ? ((MissingPropertyException) thrown).property : thrown.message
        StringBuilder text = new StringBuilder(thrown.getClass().name).append(': ').append(message)
        for (StackTraceElement frame : thrown.stackTrace) {
            if (frame.fileName == 'differential.groovy' || frame.className.contains('Indyscope')) {
                text.append(' ').append(frame.methodName).append(':').append(frame.lineNumber)
            }
        }
        thrown.cause == null ? text.toString() : text.append(' caused by ').append(formatException(thrown.cause)).toString()
    }
}

class Operations {
    static final List<Closure<?>> CLOSURES = [
            { it }, { -> 'none' }, { a, b -> [b, a] }, { String text -> text }, { int number -> number + 1 },
            { long number, Object other = 'default' -> [number, other] }, { Bean bean -> bean?.name }, { Object... all -> all.length },
            { BigInteger number -> number }, { a, b, c, d -> d }, { throw new IOException('checked') }, { it.noSuchMethod() },
            { throw new GroovyRuntimeException('outer', new IllegalStateException('inner')) }, { throw new AssertionError('error') },
    ]

    Object run(int operation, Object left, Object right, String name, Closure<?> closure) {
        switch (operation) {
            case 0: return left.name = right // site: write
            case 1: return left?.count = right
            case 2: return left."$name" = right // site: computed write
            case 3: return left."$name" // site: computed read
            case 4: return left?."$name"
            case 5: return left."$name"() // site: computed call
            case 6: return left?."$name"(right)
            case 7: return [left, right, null]*.name // site: spread read
            case 8: return [left, right]*.describe(right) // site: spread call
            case 9: return left*.describe()
            case 10: return left == right // site: equal
            case 11: return left != right
            case 12: return [left < right, left <= right, left > right, left >= right]
            case 13: return left <=> right
            case 14: return left in right
            case 15: return left !in right
            default: return runOthers(operation, left, right, name, closure)
        }
    }

    Object runOthers(int operation, Object left, Object right, String name, Closure<?> closure) {
        Bean bean = left instanceof Bean ? left : null
        switch (operation) {
            case 16: return right instanceof Number ? Static.convert(right) : Static.dereference(null)
            case 17: return Static.isTrue(left)
            case 18: return bean.count = right
            case 19: return bean?."$name" = right
            case 20: return bean."$name"
            case 21: return bean?.writeOwn(name, right)
            case 22: return bean?.readOwn(name)
            case 23: return bean?.callOwn(name, right)
            case 24: return new Bean().writeInClosure(left, right)
            case 25: return left.with { count = right }
            case 26: return new Bean(name: left instanceof String ? left : 'other', (name): right)
            case 27: return [left, right].collect(closure)
            case 28: return [left, right].findAll(closure)
            case 29: return Static.callClosure(closure, [left, right] as Object[])
            case 30: return Static.callClosure(closure, new Object[0])
            default: return Static.callClosure(closure, [left, right, left, right] as Object[])
        }
    }
}

@CompileStatic
static <T> T pick(Random random, List<T> values) { values.get(random.nextInt(values.size())) }

@CompileStatic
static void runOperations(Random random, int step, List<Object> lefts, List<Object> rights, List<String> names) {
    StringBuilder output = new StringBuilder()
    for (int operation = 0; operation < 32; operation++) {
        output.append(step).append(' ').append(operation).append(' ')
        try {
            output.append(Static.format(new Operations().run(
                    operation, pick(random, lefts), pick(random, rights), pick(random, names), pick(random, Operations.CLOSURES))))
        } catch (Throwable thrown) {
            output.append(Static.formatException(thrown))
        }
        output.append(' ').append(Log.EFFECTS.toString()).append('; ')
        Log.EFFECTS.setLength(0)
    }
    System.out.println(output.toString().replaceAll('@[0-9a-f]+|\n', ''))
}

@CompileStatic
static void warmUp() {
    Bean bean = new Bean()
    Bean derived = new DerivedBean()
    List<List<Object>> ordered = [[new Version(count: 1), new Version()], [Color.RED, Color.GREEN], [new Date(0), new Date(1)]] as List<List<Object>>
    List<List<Object>> unordered = ordered + ([[derived, bean], [bean, derived]] as List<List<Object>>)
    for (int round = 0; round < 200; round++) {
        for (int operation = 0; operation < 32; operation++) {
            List<Object> pair = operation in [12, 13] ? ordered[round % 3] : operation in [10, 11, 17] ? unordered[round % 5]
                    : [bean, operation in [7, 8] ? bean : 1] as List<Object>
            String name = operation in [5, 6, 23] ? 'describe' : 'count'
            new Operations().run(operation, operation == 9 ? [bean] : pair[0], pair[1], name, Operations.CLOSURES[7])
        }
    }
    Log.EFFECTS.setLength(0)
    System.out.println('warm')
}

Random random = new Random(args[0].toLong())
List<Object> operands = [
        new Bean(), new Bean(), new Bean(), new DerivedBean(), new DerivedBean(), new HookedBean(), new Missing(), new Version(count: 1),
        new Version(count: 2), Color.RED, Color.GREEN, null, 'text', "${'g'}", 1, 2, 3L, 4G, 2.5, true, [], [1, 2], [name: 'map'],
        new Date(0), new Date(1000), Number, { it == 1 }, [1] as int[], new Object(),
]
List<String> names = ['name', 'count', 'fixed', 'secret', 'exposed', 'checked', 'wrapped', 'describe', 'fail', 'added']
List<Closure<?>> changes = [
        { Bean.metaClass.describe = { -> 'expando' } },
        { Bean.metaClass.setAdded = { value -> Log.add('setAdded') } },
        { Bean.metaClass.getName = { -> 'expando' } },
        { Version.metaClass.compareTo = { Version other -> -1 } },
        { Color.metaClass.compareTo = { Color other -> 0 } },
        { Date.metaClass.asBoolean = { -> false } },
        { String.metaClass.isCase = { Object value -> Log.add('isCase'); false } },
        { operands[0].metaClass.describe = { value -> 'instance' } },
        { operands[1].metaClass.equals = { Object other -> true } },
        { operands[random.nextInt(3)] = new Bean() },
        { operands[7] = new Version(count: 1) },
        { GroovySystem.metaClassRegistry.removeMetaClass(pick(random, [Bean, Version, Color, Date, String])) },
        { Closure<?> closure = pick(random, Operations.CLOSURES) -> closure.setMetaClass(new LoggingMetaClass(closure.getMetaClass())) },
]

List<Object> lefts = operands
List<Object> rights = operands
List<String> currentNames = names
System.in.eachLine { String line ->
    if (line.equals('warm')) {
        return warmUp()
    }
    int step = line.toInteger()
    // Few operands at a time let the caches fill, so that a change finds entries to invalidate.
    if (step % 8 == 0) {
        lefts = (1..3).collect { pick(random, random.nextBoolean() ? operands : operands.take(11)) }
        rights = [pick(random, operands), pick(random, lefts), pick(random, [1, 'text'])]
        currentNames = (1..2).collect { pick(random, names) }
    }
    if (step > 16 && random.nextInt(10) == 0) {
        pick(random, changes).call()
    }
    Closure<?> runAll = { runOperations(random, step, lefts, rights, currentNames) }
    random.nextInt(60) == 0 ? use(Category, runAll) : runAll()
}
