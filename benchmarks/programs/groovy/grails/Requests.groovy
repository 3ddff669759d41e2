import grails.boot.GrailsApp
import groovy.transform.CompileStatic
import library.Application
import library.CatalogService
import org.springframework.context.ConfigurableApplicationContext

/** Starts the application, and then requests its own pages. A round's result is all of their text. */
@CompileStatic
class Requests {
    private static final List<String> PATHS = [
            '/book/index?genre=NOVEL',
            '/book/search?author=Author3&minPages=150',
            '/book/report',
            '/book/check?title=Draft&pages=120&price=9.50&genre=POETRY',
            '/book/check?title=&pages=many&price=-1',
    ]

    static void main(String[] arguments) {
        ConfigurableApplicationContext context = GrailsApp.run(Application, arguments)
        context.getBean(CatalogService).createBooks()
        String server = 'http://127.0.0.1:' + context.environment.getProperty('local.server.port')
        Rounds.serve { PATHS.collect { String path -> new URI(server + path).toURL().getText('UTF-8') } }
        System.exit(0)
    }
}
