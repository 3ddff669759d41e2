// A pipeline DSL, written in a script: it declares stages, reads an XML test report, and renders HTML and JSON.
import groovy.json.JsonBuilder
import groovy.xml.MarkupBuilder
import groovy.xml.XmlSlurper

class Stage {
    String name
    String agent = 'any'
    int timeout = 10
    Map<String, String> environment = [:]
    List<String> commands = []

    void env(Map<String, String> variables) { environment.putAll(variables) }

    void steps(Closure<?> body) {
        body.delegate = new Steps(stage: this)
        body()
    }
}

class Steps {
    Stage stage

    void sh(String command) { stage.commands << command }

    Object methodMissing(String plugin, Object arguments) { stage.commands << "$plugin ${arguments[0]}".toString() }
}

class Pipeline {
    List<Stage> stages = []

    void stage(String name, Closure<?> body) {
        Stage stage = new Stage(name: name)
        body.delegate = stage
        body.resolveStrategy = Closure.DELEGATE_FIRST
        body()
        stages << stage
    }
}

Pipeline pipeline(Closure<?> body) {
    Pipeline pipeline = new Pipeline()
    body.delegate = pipeline
    body()
    pipeline
}

branch = 'main'
modules = ['api', 'core', 'web', 'batch', 'search', 'billing']
testReport = new XmlSlurper().parseText('<suites>' + modules.collect { String module ->
    "<suite name='$module'>" + (1..5).collect { "<test name='case$it' millis='${it * 7}'/>" }.join() + '</suite>'
}.join() + '</suites>')

Rounds.serve {
    Pipeline build = pipeline {
        modules.each { String module ->
            stage("build $module") {
                agent = module == 'web' ? 'node' : 'jdk'
                timeout = 20
                env BRANCH: branch, MODULE: module
                steps {
                    sh "make -C $module"
                    junit "$module/reports"
                    archive "$module/dist"
                }
            }
        }
    }
    Map<String, Integer> durations = testReport.suite.collectEntries { suite ->
        [suite.@name.text(), suite.test.collect { it.@millis.toInteger() }.sum()]
    }
    StringWriter page = new StringWriter()
    new MarkupBuilder(page).html {
        body {
            h1 "Branch $branch"
            build.stages.each { Stage stage ->
                div(class: stage.agent) {
                    h2 stage.name
                    ul { stage.commands.each { String command -> li command } }
                }
            }
        }
    }
    JsonBuilder json = new JsonBuilder()
    json.report {
        source branch
        millis durations
        stages(build.stages) { Stage stage ->
            title stage.name
            minutes stage.timeout
            variables stage.environment
        }
    }
    page.toString() + json.toString()
}
