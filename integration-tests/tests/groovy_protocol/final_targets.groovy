// Calls whose target lies behind the meta-object protocol, and the changes that raise no metaclass version.
import groovy.transform.CompileStatic
import java.util.concurrent.ConcurrentLinkedQueue
import java.util.concurrent.atomic.AtomicInteger
import org.codehaus.groovy.reflection.CachedMethod
import org.codehaus.groovy.runtime.NullObject
import org.codehaus.groovy.runtime.metaclass.NewInstanceMetaMethod

@CompileStatic
class Frames {
    static boolean isRecording
    static Set<String> indirectTargets = new TreeSet<>()

    /** Returns {@code target}, and records it if a metaclass or a script was searched on the way from {@code runCalls}. */
    static String reach(String target) {
        for (StackTraceElement frame : isRecording ? new Throwable().stackTrace : new StackTraceElement[0]) {
            if (frame.methodName == 'runCalls') break
            if (frame.className ==~ /.*(MetaClassImpl|MetaClass|MetaMethod|\.Script|\.Closure|InvokerHelper)/) indirectTargets << target + ' through ' + frame
        }
        target
    }
}

class Builder { def invokeMethod(String name, arguments) { Frames.reach('invokeMethod') } }
class Ghost {
    def methodMissing(String name, arguments) { Frames.reach('methodMissing') }
    def propertyMissing(String name) { Frames.reach('propertyMissing') }
}
class Settings {
    def handler = { Frames.reach('closure property') }
    def getColor() { Frames.reach('getter') }
    def describe() { Frames.reach('method') }
    def meet(Object other) { 'object' }
    def meet(String other) { 'string' }
}
class Extended {}
class Widened { def greet(Object other) { 'object' }; static create(Object other) { 'object' }; def getLabel() { 'label' } }
class Parent {}
class Child extends Parent { def methodMissing(String name, arguments) { 'first' } }
class Hooked { static create() { 'created' } }
class Wrapped { def greet() { 'own' } }
class Versioned {}

class Extensions {
    static greet(Widened self, String other) { '<extension>' }
    static create(Widened self, String other) { '<static extension>' }
    static readLabel(Widened self) { '<replaced>' }
    static shout(String self) { 'SHOUT' }
}

@CompileStatic
class Answering extends DelegatingMetaClass {
    final String answer

    Answering(Class<?> type, String answer) { super(type); this.answer = answer }

    Object invokeMethod(Object receiver, String name, Object[] arguments) { answer }

    Object invokeMethod(Class sender, Object receiver, String name, Object[] arguments, boolean isSuper, boolean isInside) { answer }
}

@CompileStatic
static ExpandoMetaClass createExpando(Class<?> type, boolean isRegistered) {
    ExpandoMetaClass expando = new ExpandoMetaClass(type, isRegistered, true)
    expando.initialize()
    if (isRegistered) GroovySystem.metaClassRegistry.setMetaClass(type, expando)
    expando
}

@CompileStatic
static Closure<?> delegateTo(Object delegate, int strategy, Closure<?> closure) {
    closure.delegate = delegate
    closure.resolveStrategy = strategy
    closure
}

ExpandoMetaClass parentExpando = createExpando(Parent, true)
ExpandoMetaClass childExpando = createExpando(Child, true)
childExpando.refreshInheritedMethods([parentExpando] as Set)
ExpandoMetaClass hookedExpando = createExpando(Hooked, true)
Extended.metaClass.added = { -> Frames.reach('expando closure') }
Versioned.metaClass.getVersion = { -> 0 }

(builder, ghost, settings, extended, widened, child, wrapped) = [new Builder(), new Ghost(), new Settings(), new Extended(), new Widened(), new Child(), new Wrapped()]
DelegatingMetaClass delegating = new DelegatingMetaClass(Wrapped)
wrapped.setMetaClass(delegating)
texts = [new StringBuilder('a'), new StringBuilder('b')]
texts[0].metaClass.length = { -> 99 }
values = [null, 'text', 1]

def runCalls(int round) {
    def value = values[round % 3], text = texts[round % 2], target = widened, closure = { Frames.reach('closure') }
    [
        closure(),
        delegateTo(builder, Closure.OWNER_FIRST) { tag 'text' }(),
        delegateTo(builder, Closure.OWNER_FIRST) { def inner = { def innermost = { tag 'text' }; innermost() }; inner() }(),
        delegateTo(settings, Closure.DELEGATE_FIRST) { describe() }(),
        delegateTo(settings, Closure.OWNER_FIRST) { color }(),
        delegateTo(ghost, Closure.DELEGATE_ONLY) { [absent(), absent] }(),
        ghost.absent(1),
        settings.handler(),
        extended.added(),
        value.toString(), // site: null
        target.greet(value), // site: added method
        Widened.create(value), // site: added static
        [target, [label: 1]][round % 2].label, // site: added property
        child.inherited(value), // site: inherited
        [Hooked, Factories][round % 2].create(), // site: static hook
        wrapped.greet(), // site: adaptee
        text.length(), // site: instance
        settings.meet(*[value]), // site: spread
        settings.meet((Object) value), // site: cast
    ]
}
class Factories { static create() { 'other' } }

def change = {
    NullObject.nullObject.setMetaClass(new Answering(NullObject, '<blank>'))
    MetaClassImpl plain = GroovySystem.metaClassRegistry.getMetaClass(Widened)
    // Groovy 6 rejects these.
    if (GroovySystem.version < '6') {
        plain.addNewInstanceMethod(Extensions.getMethod('greet', Widened, String))
        plain.addNewStaticMethod(Extensions.getMethod('create', Widened, String))
        plain.addMetaBeanProperty(new MetaBeanProperty('label', Object, new NewInstanceMetaMethod(CachedMethod.find(Extensions.getMethod('readLabel', Widened))), null))
    }
    parentExpando.inherited = { value -> '<second>' }
    childExpando.refreshInheritedMethods([parentExpando] as Set)
    hookedExpando.static.invokeMethod = { String name, arguments -> '<hook>' }
    delegating.setAdaptee(new Answering(Wrapped, '<adaptee>'))
    // Each version of Groovy selects again at all its sites after a category.
    use(Extensions) {}
    'changed'
}

/** Returns the versions that a thread read through a closure after a later one was published. */
def race() {
    def published = new AtomicInteger(), staleVersions = new ConcurrentLinkedQueue(), readCount = new AtomicInteger()
    def reader = Thread.start {
        while (published.get() < 5) {
            int oldest = published.get()
            int seen = delegateTo(new Versioned(), Closure.OWNER_FIRST) { getVersion() }()
            if (seen < oldest) staleVersions << seen
            readCount.incrementAndGet()
        }
    }
    (1..5).each { int version ->
        for (int goal = readCount.get() + 1500; readCount.get() < goal && reader.alive; ) Thread.yield()
        Versioned.metaClass.getVersion = { -> version }
        published.set(version)
    }
    reader.join()
    staleVersions
}

System.in.newReader().eachLine { String step ->
    Frames.isRecording = step == 'indirect'
    Frames.indirectTargets.clear()
    switch (step) {
        case 'calls': println((0..<300).collect { runCalls(it) } as LinkedHashSet); break
        case 'indirect': runCalls(0); println Frames.indirectTargets; break
        case 'change': println change(); break
        case 'race': println race(); break
        default:
            def shout = { String text ->
                try {
                    text.shout() // site: category
                } catch (MissingMethodException ignored) {
                    'quiet'
                }
            }
            println((0..<4).collect { [use(Extensions) { (0..<200).collect { shout('a') }.unique() }, shout('a')] }.unique())
    }
}
