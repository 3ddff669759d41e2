import groovy.transform.CompileStatic

@CompileStatic
class Maths {
    static int horner(int[] table, int x) {
        int value = 0
        for (int i = 0; i < table.length; i++) {
            value = value * x + table[i]
        }
        value
    }
}

def table = [3, 0, 1, 7] as int[]
def meter = new Methods.Meter(3)
Steps.serve { step, argument ->
    if (step == 'replace') {
        Maths.metaClass.static.horner = { int[] ignored, int x -> -x }
        return 'replaced'
    }
    def digest = 0
    for (x in 1..1000) {
        digest = digest * 31 + Maths.horner(table, x) // site: compiled statically
        digest += meter.runReading(x) // site: in Java
    }
    digest
}
