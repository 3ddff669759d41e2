package library

import grails.boot.config.GrailsAutoConfiguration

class Application extends GrailsAutoConfiguration {
}
