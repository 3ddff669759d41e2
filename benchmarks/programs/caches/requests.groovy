// Each request changes the metaclass of a class that its work never calls, as Grails applications do.
class Session {}
class Book { int pages; def price() { pages * 2 }; def label() { 'book' } }
class Pen { int ink; def price() { ink + 1 }; def label() { 'pen' } }

def invoice(items) {
    def lines = [:]
    for (item in items) {
        lines.put(item.label(), lines.getOrDefault(item.label(), 0) + item.price())
    }
    lines
}

List<Object> items = (1..200).collect { int number -> number % 2 ? new Book(pages: number) : new Pen(ink: number) }
Rounds.serve {
    Session.metaClass.getUser = { -> 'guest' }
    invoice(items)
}
