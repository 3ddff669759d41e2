// Polymorphic sites of every kind, and the changes that Groovy allows under them.
trait Named { String label() { 'trait' } }
class Animal {
    String kind = 'animal'
    def speak() { 'noise' }
    def meet(Object other) { 'object' }
    def meet(String other) { 'string' }
    def meet(int other) { 'int' }
    def meet(int one, int two) { 'two' }
    def fail(int divisor) { 10.intdiv(divisor) }
}
class Dog extends Animal implements Named { def speak() { 'woof ' + super.speak() } }
class Cat extends Animal implements Named { String getKind() { 'cat' }; String label() { 'own' } }
class Ghost {
    def methodMissing(String name, args) { "missing $name" }
    def propertyMissing(String name) { "no $name" }
}
class Spy implements GroovyInterceptable {
    String kind = 'spy'
    def invokeMethod(String name, args) { "intercepted $name" }
}
class Shouting { static speak(Animal self) { 'SHOUT' }; static getKind(Dog self) { 'DOG' }; static size(String self) { -1 } }
class One { static make() { 1 } }
class Two { static make() { 2 } }

class Calls {
    static speak(it) { it.speak() } // site: speak
    static safe(it) { it?.speak() } // site: safe
    static kind(it) { it.kind } // site: kind
    static label(it) { it.label() } // site: label
    static meet(it, other) { it.meet(other) } // site: overloads
    static spread(it, List arguments) { it.meet(*arguments) } // site: spread
    static size(it) { it.size() } // site: size
    static make(it) { it.make() } // site: classes
    static fail(it, divisor) { it.fail(divisor) } // site: fail
    static truth(it) { it ? 'yes' : 'no' } // site: truth
    static run(closure) { closure.call(2) } // site: closures
    static write(it, value) { it.kind = value; it.kind }

    static final dog = new Dog(), otherDog = new Dog(), cat = new Cat(), text = 'text'
    static final animals = [dog, cat, new Animal(), otherDog], speakers = animals + [new Ghost(), new Spy()]
    static final closures = [{ it + 1 }, { it * 5 }]

    static usual() {
        [speakers.collect { [speak(it), kind(it)] }, (animals + [null]).collect { safe(it) }, [dog, cat].collect { label(it) },
         ['a', 1, 2.5, null, "${1}"].collect { meet(dog, it) }, [[1], [1, 2]].collect { spread(cat, it) },
         [text, [1], [a: 1], [1, 2] as int[]].collect { size(it) }, [One, Two].collect { make(it) },
         [dog, cat].collect { fail(it, 2) }, ['', [1], 0, null, dog].collect { truth(it) }, closures.collect { run(it) }]
    }

    static odd() {
        [{ speak(null) }, { speak(text) }, { kind(null) }, { kind(1) }, { fail(dog, 0) }, { fail(cat, 'x') }, { make(String) },
         { meet(cat, 1L) }, { write(new Dog(), 'new') }, { animals*.speak() }].collect { Steps.outcome(it) }
    }
}

def changes = [
    expando: { Cat.metaClass.speak = { -> 'meow' }; Calls.cat.metaClass = null; String.metaClass.size = { -> 99 } },
    again: { Cat.metaClass.speak = { -> 'purr' }; One.metaClass.static.make = { -> 11 }; Animal.metaClass.meet = { BigDecimal d -> 'decimal' } },
    instance: { Calls.otherDog.metaClass.speak = { -> 'only me' }; Calls.otherDog.metaClass.getKind = { -> 'mine' } },
    category: { use(Shouting) { Calls.usual() } },
    javaInstance: { Calls.text.metaClass.size = { -> 7 } },
    undo: {
        [Cat, String, One, Animal].each { GroovySystem.metaClassRegistry.removeMetaClass(it) }
        [Calls.cat, Calls.otherDog, Calls.text].each { it.metaClass = null }
    },
]
def change = { String name -> def result = changes[name](); [name == 'category' ? result : name, Calls.usual(), Calls.odd()] }

Steps.serve { String name, String argument ->
    switch (name) {
        case 'usual': return Steps.outcomes(100) { Calls.usual() }
        case 'odd': return Calls.odd()
        case 'random':
            def random = new Random(argument as long), names = changes.keySet() as List
            return (1..12).collect { [change(names[random.nextInt(names.size())]), Steps.outcomes(random.nextInt(20)) { Calls.usual() }] }
        case 'race':
            def expected = Calls.usual()
            return Steps.race({ assert Calls.usual() == expected }) { 5.times { n -> Thread.metaClass."unrelated$n" = { -> n }; sleep 100 } }
        default: return change(name)
    }
}
