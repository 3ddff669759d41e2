// A call that spreads its arguments, which Groovy never caches. Fixed by writing them out.
class Box {
    def area(width, height) { 12 }
}

def spreading(box, sizes) {
    box.area(*sizes) // finding
}

def writtenOut(box, sizes) {
    box.area(sizes[0], sizes[1])
}

def isFixed = Boolean.getBoolean('fixed')
def (box, sizes) = [new Box(), [3, 4]]
Rounds.serve {
    def total = 0
    for (int i = 0; i < 500; i++) {
        total += isFixed ? writtenOut(box, sizes) : spreading(box, sizes)
    }
    total
}
