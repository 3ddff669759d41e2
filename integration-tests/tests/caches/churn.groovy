// Metaclass changes between requests, of classes that the hot sites do and do not call.
class Base { def version() { 0 } }
class Book extends Base {}
class Pen extends Base {}
class Unrelated {}

class Shop {
    static version(it) { it.version() } // site: version
    static extra(it) { it.extra() } // site: inherited
    static request() { (1..20).collect { [version(new Book()), version(new Pen())] }.unique() }
}

def published = new java.util.concurrent.atomic.AtomicLong()
Steps.serve { String name, String argument ->
    switch (name) {
        case 'usual': return Steps.outcomes(30) { Shop.request() }
        case 'unrelated': return Steps.outcomes(30) { Unrelated.metaClass.touch = { -> 1 }; Shop.request() }
        case 'related': return (1..30).collect { int n -> Book.metaClass.touch = { -> n }; Shop.request() }
        case 'base':
            Base.metaClass.extra = { -> argument }
            return argument
        case 'inherited': return Steps.outcomes(600) { [Shop.extra(new Book()), Shop.extra(new Pen())] }
        case 'race':
            return Steps.race({ Shop.version(new Book()); Steps.checkFresh(published::get) { Shop.version(new Pen()) as long } }) {
                (1..6).each { int n -> Pen.metaClass.version = { -> n }; published.set(n); sleep 20 * n }
            }
    }
}
