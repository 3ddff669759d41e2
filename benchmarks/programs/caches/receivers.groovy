// One call site, with as many receiver classes in turn as the argument says.
int count = args[0] as int
String classes = (1..count).collect { "class Shape$it { int side = $it; def area() { side + $it } }" }.join('\n')
List<Object> kinds = evaluate("$classes\n[${(1..count).collect { "new Shape$it()" }.join(', ')}]")
List<Object> shapes = (0..<1000).collect { int index -> kinds[index % count] }

def total(shapes) {
    def sum = 0
    for (shape in shapes) {
        sum += shape.area()
    }
    sum
}

Rounds.serve { total(shapes) }
