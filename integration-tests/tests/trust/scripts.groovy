// For each number on stdin, compiles, runs and drops that many scripts. Answers with the classes still loaded.
import java.lang.management.ManagementFactory
import org.codehaus.groovy.runtime.InvokerHelper

int serial = 0
System.in.eachLine { line ->
    line.toInteger().times {
        def script = new GroovyShell().parse("'job'.repeat(${serial % 5})", "Job${serial++}.groovy")
        script.run()
        InvokerHelper.removeClass(script.class)
    }
    System.gc()
    println ManagementFactory.classLoadingMXBean.loadedClassCount
}
