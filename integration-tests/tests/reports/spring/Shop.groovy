package shop

import org.springframework.boot.SpringApplication
import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.RestController

class Item {
    String name
    BigDecimal price

    BigDecimal withTax() { price * 1.2 }
}

@RestController
class CartController {
    private final List<Item> items = (1..40).collect { new Item(name: "item $it", price: it) }

    @GetMapping('/total')
    Map<String, Object> total() {
        def currency = 'EUR'
        Item.metaClass.label = { -> "$delegate.name in $currency".toString() } // finding
        def dear = items.findAll { it.price > 10 }
        [labels: dear.take(5).collect { it.label() }, total: dear.sum { it.withTax() }]
    }
}

@SpringBootApplication
class Shop {
    static void main(String[] args) {
        // Objects see later changes only to a metaclass that was there when they were made.
        Item.metaClass.label = { -> delegate.name }
        def context = SpringApplication.run(Shop, '--server.address=127.0.0.1', '--server.port=0')
        println "listening on ${context.environment.getProperty('local.server.port')}"
        System.in.read()
        context.close()
    }
}
