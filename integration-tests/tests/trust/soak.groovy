// Four threads check polymorphic calls against known answers. Each line of stdin asks for the totals.
import java.util.concurrent.atomic.AtomicLong

class Square { def area(side) { side * side } }
class Strip { def area(side) { side * 2 } }
class Dot { def area(side) { 1 } }

@groovy.transform.CompileStatic
class Checksum {
    static int of(int[] weights, int seed) {
        int sum = seed
        for (int i = 0; i < weights.length; i++) sum = sum * 31 + weights[i] * seed
        sum
    }
}

def shapes = [new Square(), new Strip(), new Dot()]
int[] weights = (0..<40).collect { it % 5 == 0 ? it : 0 }
def expected = (0..<8).collect { Checksum.of(weights, it) }
def (rounds, wrong) = [new AtomicLong(), new AtomicLong()]
4.times {
    Thread.startDaemon {
        while (true) {
            def total = 0
            for (int i = 0; i < 300; i++) {
                total += shapes[i % 3].area(3) + Checksum.of(weights, i & 7) - expected[i & 7]
            }
            (total == 1600 ? rounds : wrong).incrementAndGet()
            sleep 1
        }
    }
}
Thread.defaultUncaughtExceptionHandler = { thread, failure ->
    failure.printStackTrace()
    wrong.incrementAndGet()
}
System.in.eachLine { line ->
    if (line == 'invalidate') Dot.metaClass.area = { side -> 1 }
    System.gc()
    println "$wrong $rounds ${Runtime.runtime.totalMemory() - Runtime.runtime.freeMemory()}"
}
