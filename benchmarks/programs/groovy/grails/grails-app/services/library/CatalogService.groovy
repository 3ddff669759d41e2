package library

import grails.gorm.transactions.Transactional

@Transactional
class CatalogService {
    void createBooks() {
        (1..6).each { int authorNumber ->
            Author author = new Author(name: "Author$authorNumber")
            (1..5).each { int number ->
                author.addToBooks(title: "Book $authorNumber.$number", genre: ['NOVEL', 'POETRY', 'SCIENCE'][number % 3],
                        pages: number * 70, price: authorNumber * 2.5 + number)
            }
            author.save(failOnError: true)
        }
    }

    List<Book> search(String authorName, int minPages) {
        Book.withCriteria {
            author { eq 'name', authorName }
            ge 'pages', minPages
            order 'title'
        }
    }

    Map<String, Map<String, Object>> summarizeByGenre() {
        Book.list(sort: 'title').groupBy { it.genre }.collectEntries { String genre, List<Book> books ->
            [genre, [count: books.size(), value: books*.price.sum(), longest: books.max { it.pages }.title]]
        }
    }
}
