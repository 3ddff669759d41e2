// ConfigSlurper, which is written in dynamic Groovy, evaluates a configuration with environments.
String services = (1..20).collect { int number ->
    """
    service$number {
        url = 'http://localhost:${8000 + number}'
        pool { size = $number; timeout.seconds = 30 }
        environments {
            production { pool.size = ${number * 10} }
            test { url = 'mock' }
        }
    }
    """
}.join()
Class<? extends Script> configuration = new GroovyClassLoader().parseClass(services)

Rounds.serve { new ConfigSlurper('production').parse(configuration).flatten() }
