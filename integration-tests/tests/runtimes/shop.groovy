class Book { def price() { 12.5G }; String title = 'Emma' }
class Pen { def price() { 2 }; String title = 'Biro' }
class Broken { def price() { throw new IllegalStateException('no price') } }

def depth(n) {
    if (n == 0) return 0
    depth(n - 1) // site: recursion
}

def items = [new Book(), new Book(), new Book(), new Pen()]
def total = 0
for (int i = 0; i < 400; i++) {
    def item = items[i % 4]
    def price = item.price() // site: call
    def title = item.title // site: property
    total = total + price // site: operator
    def absent = i % 2 == 0 ? null : item
    absent?.price() // site: safe
    new Pen() // site: constructor
    String paid = price // site: cast
}
depth(20)

try {
    new Broken().price() // site: throws
} catch (IllegalStateException expected) {
    expected.stackTrace.each { println it }
}
3.times {
    Pen.metaClass.price = { -> 3 } // site: invalidation
}
println "$total ${new Pen().price()}"
