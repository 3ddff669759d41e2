import org.codehaus.groovy.control.CompilerConfiguration

def withoutIndy = new CompilerConfiguration()
withoutIndy.optimizationOptions.indy = false
println new GroovyShell(withoutIndy).evaluate('[1, 2].sum()')
