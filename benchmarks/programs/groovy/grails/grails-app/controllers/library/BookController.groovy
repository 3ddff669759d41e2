package library

import grails.converters.JSON

class BookController {
    CatalogService catalogService

    def index(String genre) {
        [genre: genre, books: Book.findAllByGenre(genre, [sort: 'title'])]
    }

    def search() {
        List<Book> books = catalogService.search(params.author, params.int('minPages'))
        render(books.collect { [title: it.title, pages: it.pages, author: it.author.name] } as JSON)
    }

    def report() {
        render(catalogService.summarizeByGenre() as JSON)
    }

    def check() {
        Book book = new Book(author: Author.findByName('Author1'))
        bindData(book, params, [include: ['title', 'genre', 'pages', 'price']])
        render([isValid: book.validate(), errors: book.errors.fieldErrors.collect { "$it.field $it.code".toString() }.sort()] as JSON)
    }
}
