package library

class UrlMappings {
    static mappings = {
        "/$controller/$action?/$id?"()
    }
}
