// Times Groovy idioms one after another, and prints "idiom NAME NANOSECONDS_PER_ROUND RESULT_DIGEST" for each.
//
// Arguments: indy|classic|static WARM_UP_MILLISECONDS MEASURED_MILLISECONDS [TEXT...]
// The first selects how the idioms are compiled. With TEXT, only idioms whose name contains one of them run.
import groovy.transform.CompileStatic
import java.util.concurrent.Callable
import org.codehaus.groovy.control.CompilerConfiguration
import org.codehaus.groovy.control.customizers.ASTTransformationCustomizer

@CompileStatic
static List<Class<?>> compileIdioms(File directory, String mode) {
    CompilerConfiguration configuration = new CompilerConfiguration()
    configuration.optimizationOptions.put('indy', mode != 'classic')
    List<String> files = ['TypedIdioms.groovy']
    if (mode == 'static') {
        configuration.addCompilationCustomizers(new ASTTransformationCustomizer(CompileStatic))
    } else {
        files.add('DynamicIdioms.groovy')
    }
    GroovyClassLoader loader = new GroovyClassLoader(GroovySystem.classLoader, configuration)
    for (String file : files) {
        loader.parseClass(new File(directory, file))
    }
    List<Class<?>> idioms = []
    for (Class<?> type : loader.loadedClasses) {
        if (Callable.isAssignableFrom(type) && !Closure.isAssignableFrom(type)) {
            idioms.add(type)
        }
    }
    idioms.sort { Class<?> type -> type.name }
}

@CompileStatic
static double measureRoundNanos(Callable<?> round, long milliseconds) {
    long start = System.nanoTime()
    long roundCount = 0
    long elapsed = 0
    while (elapsed < milliseconds * 1_000_000L || roundCount == 0L) {
        round.call()
        roundCount++
        elapsed = System.nanoTime() - start
    }
    (double) elapsed / roundCount
}

File directory = new File(getClass().protectionDomain.codeSource.location.toURI()).parentFile
List<String> filters = args.drop(3)*.toLowerCase()
for (Class<?> type : compileIdioms(directory, args[0])) {
    if (filters.isEmpty() || filters.any { String text -> type.name.toLowerCase().contains(text) }) {
        Callable<?> round = (Callable<?>) type.getConstructor().newInstance()
        measureRoundNanos(round, args[1].toLong())
        double nanos = measureRoundNanos(round, args[2].toLong())
        println "idiom ${type.name} ${Math.round(nanos)} ${round.call().toString().hashCode()}"
    }
}
