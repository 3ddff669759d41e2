package library

class Book {
    String title
    String genre
    Integer pages
    BigDecimal price

    static belongsTo = [author: Author]
    static constraints = {
        title blank: false, maxSize: 60
        genre inList: ['NOVEL', 'POETRY', 'SCIENCE']
        pages range: 1..2000
        price min: 0.0, validator: { BigDecimal price, Book book -> book.genre != 'POETRY' || price < 100 }
    }
}
