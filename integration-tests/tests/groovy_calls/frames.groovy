// Prints the calls that reach the program's code through a metaclass once it is hot, for each line of stdin.
import groovy.transform.CompileStatic

class Probe {
    static boolean isRecording
    static boolean isReflective

    /** Looks at the frames between the method that calls this one and its caller in the program. */
    @CompileStatic
    static boolean record() {
        List<StackTraceElement> frames = new Throwable().stackTrace.toList().dropWhile { it.methodName != 'enter' }
        frames = frames.dropWhile { it.methodName == 'enter' }.dropWhile { it.fileName != 'frames.groovy' }.drop(1)
        isReflective = frames.takeWhile { it.fileName != 'frames.groovy' }.any { it.className ==~ /.*MetaClass(Impl)?/ }
        true
    }

    @CompileStatic
    static boolean enter() { !isRecording || record() }
}

Map<String, Closure<?>> calls = [
        each   : { [1].each { Probe.enter() } },
        typed  : { [1].eachWithIndex { int number, int index -> Probe.enter() } },
        findAll: { [1].findAll { Probe.enter() } },
]
System.in.eachLine {
    println calls.findAll { String name, Closure<?> call ->
        Probe.isRecording = false
        1200.times { call() }
        Probe.isRecording = true
        call()
        Probe.isReflective
    }.keySet()
}
