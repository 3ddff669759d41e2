// Matrix, a data frame library in dynamic Groovy, converts, filters, sorts and sums up a table.
import se.alipsa.groovy.matrix.Matrix
import se.alipsa.groovy.matrix.Stat

List<List<Object>> rows = (1..100).collect { int number ->
    [number.toString(), ['north', 'east', 'south'][number % 3], "${number * 37 % 101}.5".toString(), number % 7]
}

Rounds.serve {
    Matrix sales = Matrix.builder().columnNames('id', 'region', 'price', 'count').rows(rows).build()
            .convert(id: Integer, price: BigDecimal)
    Matrix large = sales.subset('count') { it > 1 }.orderBy('price')
    [Stat.sumBy(large, 'price', 'region').rows(), Stat.countBy(sales, 'count').rows(), Stat.summary(sales), large.content()]
}
