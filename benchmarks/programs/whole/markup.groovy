// StreamingMarkupBuilder, which is written in dynamic Groovy, renders an XML feed.
import groovy.xml.StreamingMarkupBuilder

List<Map<String, Object>> orders = (1..30).collect { int number ->
    [id: number, customer: "Smith & Sons <$number>".toString(), total: number * 9.95, items: (1..number % 4 + 1).toList()]
}

Rounds.serve {
    new StreamingMarkupBuilder().bind {
        mkp.declareNamespace(shop: 'urn:shop')
        feed {
            orders.each { Map<String, Object> entry ->
                shop.order(id: entry.id, total: entry.total) {
                    mkp.comment('checked')
                    customer(entry.customer)
                    entry.items.each { int sku -> item(sku: sku) }
                }
            }
        }
    }.toString()
}
