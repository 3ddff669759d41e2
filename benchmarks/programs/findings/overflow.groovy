// Six receiver types at a site that caches four. Fixed by the flag that the finding names.
class Book { def price() { 1 } }
class Pen { def price() { 2 } }
class Ink { def price() { 3 } }
class Globe { def price() { 4 } }
class Toy { def price() { 5 } }
class Lamp { def price() { 6 } }

def items = [new Book(), new Pen(), new Ink(), new Globe(), new Toy(), new Lamp()] * 50
Rounds.serve {
    def total = 0
    for (item in items) {
        total += item.price() // finding
    }
    total
}
