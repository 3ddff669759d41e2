// Generates a program that uses the meta-object protocol at random, and changes its metaclasses between rounds of calls.
import groovy.transform.CompileStatic
import java.lang.reflect.InvocationTargetException
import java.lang.reflect.Method
import java.util.concurrent.Callable
import java.util.concurrent.FutureTask
import org.codehaus.groovy.reflection.CachedMethod
import org.codehaus.groovy.runtime.GroovyCategorySupport
import org.codehaus.groovy.runtime.metaclass.NewInstanceMetaMethod

/** What the generated code refers to: the values that probes choose from, and the log of hooks. */
@CompileStatic
class World {
    static final int SLOT_COUNT = 12
    static Object[] receivers = new Object[SLOT_COUNT], values = new Object[SLOT_COUNT]
    static int[] strategies = new int[SLOT_COUNT]
    static StringBuilder log = new StringBuilder()

    static String record(String event, Object detail = null) {
        log.append(event).append(describe(detail)).append(' ')
        event
    }

    static Closure<?> configure(int slot, Closure<?> closure) {
        closure.delegate = receivers[slot]
        closure.resolveStrategy = strategies[slot]
        closure
    }

    static String describe(Object value) {
        if (value instanceof Object[]) return ((Object[]) value).collect { describe(it) }.toString()
        if (value == null || value instanceof String || value instanceof Number || value instanceof Boolean) return String.valueOf(value)
        value instanceof Class ? ((Class) value).name : value.getClass().name
    }

    /** All that a program can learn from an exception, but for the frames of Groovy and the JDK. */
    static String describeFailure(Throwable thrown) {
        String detail = thrown instanceof MissingMethodException ? "$thrown.method ${thrown.type?.name} ${describe(thrown.arguments)}"
            : thrown instanceof MissingPropertyException ? "$thrown.property ${thrown.type?.name}" : ''
        List<String> frames = []
        for (StackTraceElement frame : thrown.stackTrace) {
            if (frame.fileName?.startsWith('Generated')) frames << frame.methodName + ':' + frame.lineNumber
        }
        List<String> related = []
        for (Throwable suppressed : thrown.suppressed) related << 'suppressed ' + describeFailure(suppressed)
        if (thrown.cause != null) related << 'cause ' + describeFailure(thrown.cause)
        "${thrown.getClass().simpleName}($detail $frames $related)"
    }

    static String runProbe(Script program, Method probe, boolean describesFailure) {
        log.setLength(0)
        try {
            return describe(probe.invoke(program)) + ' ' + log
        } catch (InvocationTargetException thrown) {
            return describesFailure ? describeFailure(thrown.cause) + ' ' + log : null
        }
    }
}

class FirstCategory {
    static a(Object self) { World.record('FirstCategory.a') }
    static b(Object self, String text) { World.record('FirstCategory.b') }
    static getP(Object self) { World.record('FirstCategory.getP') }
}

class SecondCategory {
    static a(Object self) { World.record('SecondCategory.a') }
    static void setQ(Object self, value) { World.record('SecondCategory.setQ', value) }
    static methodMissing(String self, String name, arguments) { World.record('SecondCategory.methodMissing') }
}

class Extensions {
    static readP(Object self) { World.record('Extensions.readP') }
}

@CompileStatic
class Tracing extends DelegatingMetaClass {
    Tracing(MetaClass adaptee) { super(adaptee) }

    Object invokeMethod(Object receiver, String name, Object[] arguments) {
        World.record('Tracing.' + name)
        super.invokeMethod(receiver, name, arguments)
    }
}

@CompileStatic
class Generator {
    static final int CLASS_COUNT = 6, PROBE_COUNT = 48
    static final List<String> METHODS = ['a', 'b', 'c'], PROPERTIES = ['p', 'q', 'c']

    final Random random
    final String prefix

    Generator(long seed) {
        random = new Random(seed * 7919)
        prefix = "Generated$seed"
    }

    def <T> T choose(List<T> options) { options[random.nextInt(options.size())] }

    boolean occurs(int percent) { random.nextInt(100) < percent }

    int chooseSlot() { random.nextInt(World.SLOT_COUNT) }

    String writeBody(String event, String detail, List<String> failures) {
        "{ World.record('$event', $detail); ${occurs(35) ? choose(failures) : "'$event'"} }"
    }

    String writeClass(int index) {
        String name = "${prefix}C$index"
        List<String> members = [], failures = ["throw new java.io.IOException()", "throw new IllegalStateException()", "new Object().a()", "new Object().p"]
        List<String> noMethod = failures + ["throw new MissingMethodException(name, getClass(), arguments as Object[])"] * 6
        List<String> noProperty = failures + ["throw new MissingPropertyException(name, getClass())"] * 6
        for (String method : METHODS) {
            for (String parameters : ['', 'x', 'String x', 'int x', 'x, y', 'Object... x']) {
                if (occurs(14)) members << "def $method($parameters) ${writeBody("C${index}.$method($parameters)", parameters ? 'x' : 'null', failures)}".toString()
            }
            if (occurs(15)) members << "static $method(long x) { World.record('C${index}.static $method') }".toString()
        }
        for (String property : PROPERTIES) {
            String suffix = property.toUpperCase()
            if (occurs(45)) members << choose([
                "def $property = 'C$index'", "public $property = 1", "private $property = 2", "String $property", "static $property = 3",
                "def $property = { World.record('C${index}.closure', it) }", "def get$suffix() ${writeBody("C${index}.get$suffix", 'null', failures)}",
                "void set$suffix(long x) ${writeBody("C${index}.set$suffix", 'x', failures)}"]).toString()
        }
        if (occurs(25)) members << "def methodMissing(String name, arguments) ${writeBody("C${index}.methodMissing", 'arguments', noMethod)}".toString()
        if (occurs(20)) members << "def invokeMethod(String name, arguments) ${writeBody("C${index}.invokeMethod", 'arguments', noMethod)}".toString()
        if (occurs(20)) members << "def propertyMissing(String name) ${writeBody("C${index}.propertyMissing", 'name', noProperty)}".toString()
        if (occurs(20)) members << "def propertyMissing(String name, x) ${writeBody("C${index}.propertyMissing=", 'x', noProperty)}".toString()
        if (occurs(10)) members << "def getProperty(String name) ${writeBody("C${index}.getProperty", 'name', noProperty)}".toString()
        if (occurs(10)) members << "void setProperty(String name, x) ${writeBody("C${index}.setProperty", 'x', noProperty)}".toString()
        if (occurs(8)) members << "def get(String name) ${writeBody("C${index}.get", 'name', noProperty)}".toString()
        members << "Closure createClosure$index() { return { ${writeClosureBody(random.nextInt(2))} } }".toString()
        members << "static Closure createStaticClosure$index() { return { ${writeClosureBody(0)} } }".toString()
        String supertypes = (index > 0 && occurs(40) ? " extends ${prefix}C${random.nextInt(index)}" : '') + (occurs(6) ? ' implements GroovyInterceptable' : '')
        "class $name$supertypes {\n${members.join('\n')}\n}"
    }

    String writeArguments() {
        String value = "World.values[${chooseSlot()}]"
        choose(['', '', value, value, "$value, 1", '7', "'text'", "(Object) $value", "*[$value]", "*([$value] * World.strategies[${chooseSlot()}])"]).toString()
    }

    /** A use of a member, with {@code target} before its name. */
    String writeAccess(String target) {
        int kind = random.nextInt(10)
        kind < 6 ? "$target${choose(METHODS)}(${writeArguments()})"
            : kind < 8 ? "$target${choose(PROPERTIES)}" : "$target${choose(PROPERTIES)} = World.values[${chooseSlot()}]"
    }

    String writeClosureBody(int depth) {
        depth == 0 ? writeAccess('') : "World.configure(${chooseSlot()}, { ${writeClosureBody(depth - 1)} })()"
    }

    /** The even probes reach their member only through a closure, which Groovy never caches. */
    String writeProbe(int index) {
        String receiver = "World.receivers[${chooseSlot()}]"
        int owner = random.nextInt(CLASS_COUNT)
        index % 2 == 0
            ? choose([writeClosureBody(1 + random.nextInt(3)), writeClosureBody(1),
                      "World.configure(${chooseSlot()}, createOwned($owner, ${occurs(25)}))()".toString()])
            : choose([writeAccess(receiver + '.'), writeAccess(receiver + '.'), writeAccess(receiver + '?.'), writeAccess(''),
                      "$receiver.\"\${'${choose(METHODS)}'}\"(${writeArguments()})".toString(), "$receiver ? 1 : 0".toString()])
    }

    String writeProgram() {
        List<String> parts = (0..<CLASS_COUNT).collect { writeClass(it) }
        parts.addAll((0..<PROBE_COUNT).collect { "def probe$it() { ${writeProbe(it)} }".toString() })
        parts << """@groovy.transform.CompileStatic Closure createOwned(int index, boolean isStatic) {
            Class<?> type = getClass().classLoader.loadClass('${prefix}C' + index)
            Object owner = World.receivers.find { Object it -> type.isInstance(it) } ?: type.getConstructor().newInstance()
            (Closure) type.getMethod((isStatic ? 'createStaticClosure' : 'createClosure') + index).invoke(owner)
        }""".toString()
        if (occurs(50)) parts << "def c(String x) { World.record('script.c') }"
        parts.join('\n')
    }
}

class Changes {
    Generator generator
    Script program
    List<Class> classes

    def createReceiver() {
        Class type = generator.choose(classes)
        generator.occurs(70) ? type.getConstructor().newInstance()
            : generator.choose([type, [p: 'entry', a: { 'map closure' }], new StringBuilder(), new Expando(q: 4), null, program, 'text'])
    }

    def createValue() { generator.choose([1, 2L, 'text', "${1}", null, 2.5, [1], [1, 2], new Object()]) }

    void resetSlot(int slot) {
        World.receivers[slot] = createReceiver()
        World.values[slot] = createValue()
        World.strategies[slot] = generator.choose([0, 0, 0, 1, 1, 1, 2, 3, 4])
    }

    void addMember(metaClass, String event) {
        switch (generator.random.nextInt(9)) {
            case 0..1: metaClass[generator.choose(Generator.METHODS)] = { -> World.record(event) }; break
            case 2..3: metaClass[generator.choose(Generator.METHODS)] = { x -> World.record(event, x) }; break
            case 4: metaClass['get' + generator.choose(['P', 'Q'])] = { -> World.record(event) }; break
            case 5: metaClass['set' + generator.choose(['P', 'Q'])] = { x -> World.record(event, x) }; break
            case 6: metaClass.methodMissing = { String name, arguments -> World.record(event, arguments); name == 'b' ? new Object().b() : name }; break
            case 7: metaClass.propertyMissing = { String name -> World.record(event, name) }; break
            default: metaClass.static[generator.choose(Generator.METHODS)] = { -> World.record(event) }
        }
    }

    /** Makes one change. Returns whether Groovy's own sites miss it until their next invalidation. */
    boolean applyChange(String event) {
        int slot = generator.chooseSlot()
        Class type = generator.choose(classes + [program.getClass(), StringBuilder])
        Object receiver = World.receivers[slot]
        boolean isGenerated = classes.any { it.isInstance(receiver) }
        MetaClass own = isGenerated ? readMetaClass(receiver) : null
        MetaClassRegistry registry = GroovySystem.metaClassRegistry
        switch (generator.random.nextInt(13)) {
            case 0..2: resetSlot(slot); resetSlot(generator.chooseSlot()); return false
            case 3: program.binding.setVariable(generator.choose(['a', 'b', 'p', 'q']), generator.choose([{ World.record(event, it) }, event, null])); return false
            case 4: program.binding = new Binding(); return false
            case 5..6: addMember(type.metaClass, event); return false
            case 7: (classes + [StringBuilder]).each { if (generator.occurs(50)) registry.removeMetaClass(it) }; return false
            case 8:
                if (isGenerated || receiver instanceof StringBuilder) {
                    MetaClass expando = new ExpandoMetaClass(receiver.getClass(), false, true)
                    expando.initialize()
                    addMember(expando, event)
                    isGenerated ? writeMetaClass(receiver, expando) : registry.setMetaClass((Object) receiver, expando)
                }
                return false
            case 9:
                if (isGenerated) writeMetaClass(receiver, generator.choose([new DelegatingMetaClass(own), new Tracing(own), registry.getMetaClass(receiver.getClass())]))
                return false
            case 10:
                if (own instanceof DelegatingMetaClass) own.setAdaptee(registry.getMetaClass(receiver.getClass()))
                return true
            case 11:
                MetaMethod getter = new NewInstanceMetaMethod(CachedMethod.find(Extensions.getMethod('readP', Object)))
                if (own instanceof MetaClassImpl && GroovySystem.version < '6') own.addMetaBeanProperty(new MetaBeanProperty('p', Object, getter, null))
                return true
            default:
                generator.occurs(50) ? addMember(Object.metaClass, event) : registry.removeMetaClass(Object)
                return false
        }
    }

    // Even static code would call Groovy's extension methods of these names, which work with a HandleMetaClass.
    @CompileStatic static Object readMetaClass(Object receiver) { GroovyObject.getMethod('getMetaClass').invoke(receiver) }

    @CompileStatic static void writeMetaClass(Object receiver, MetaClass metaClass) { GroovyObject.getMethod('setMetaClass', MetaClass).invoke(receiver, metaClass) }
}

/** Compiled statically, so that the changes to Object's metaclass leave it alone. */
@CompileStatic
class Driver implements Runnable {
    Changes changes
    int changeCount

    String load(long seed) {
        GroovySystem.metaClassRegistry.removeMetaClass(Object)
        Generator generator = new Generator(seed)
        Script program = new GroovyShell(World.classLoader).parse(generator.writeProgram(), generator.prefix + '.groovy')
        List<Class> classes = (0..<Generator.CLASS_COUNT).collect { (Class) program.getClass().classLoader.loadClass(generator.prefix + 'C' + it) }
        changes = new Changes(generator: generator, program: program, classes: classes)
        World.SLOT_COUNT.times { changes.resetSlot(it) }
        'loaded'
    }

    /** Returns the outcomes of each probe in so many rounds, without repetitions. */
    List<String> runRounds(int roundCount, int stride = 1, boolean describesFailures = true) {
        List<String> outcomes = []
        for (int index = 0; index < Generator.PROBE_COUNT; index += stride) {
            Set<String> distinct = new LinkedHashSet<>()
            Method probe = changes.program.getClass().getMethod('probe' + index)
            for (int round = 0; round < roundCount; round++) distinct.add(World.runProbe(changes.program, probe, describesFailures))
            outcomes.add("probe$index $distinct".toString())
        }
        outcomes
    }

    List<Object> change() {
        String event = 'change' + changeCount++
        FutureTask<Boolean> task = new FutureTask<Boolean>({ changes.applyChange(event) } as Callable<Boolean>)
        changes.generator.occurs(30) ? new Thread(task).start() : task.run()
        List<Object> outcomes = []
        if (task.get()) {
            outcomes << runRounds(2, 2)
            GroovyCategorySupport.use(Extensions) {}
        }
        outcomes << runRounds(4)
        if (changes.generator.occurs(20)) {
            outcomes << GroovyCategorySupport.use(changes.generator.occurs(50) ? FirstCategory : SecondCategory) {
                FutureTask<List<String>> outside = new FutureTask<List<String>>({ runRounds(1, 2) } as Callable<List<String>>)
                List<String> inside = runRounds(4)
                new Thread(outside).start()
                [inside, outside.get()]
            }
        }
        outcomes
    }

    void run() {
        BufferedReader input = System.in.newReader()
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(' ')
            System.out.println(words[0] == 'load' ? load(words[1] as long) : words[0] == 'change' ? change() : runRounds(words[1] as int, 1, words[0] != 'warm'))
        }
    }
}

// A shallow stack makes the many exceptions cheap.
Thread driver = new Thread(new Driver())
driver.uncaughtExceptionHandler = { thread, thrown -> thrown.printStackTrace(); System.exit(1) }
driver.start()
driver.join()
