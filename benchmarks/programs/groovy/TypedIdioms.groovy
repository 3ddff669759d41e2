// Idioms that also compile with @CompileStatic. Each Callable is one idiom, and one round covers 100 items.
import java.util.concurrent.Callable

enum Status { OPEN, PAID, SHIPPED, CANCELLED }

class Item {
    String name
    int quantity
    Status status
    List<String> tags

    int multiplyQuantity(int factor) { quantity * factor }

    static List<Item> createList() {
        (0..<100).collect { int index ->
            new Item(name: "item$index".toString(), quantity: index % 7, status: Status.values()[index % 4],
                    tags: index % 3 == 0 ? new ArrayList<String>() : ['sale'])
        }
    }
}

class ClosureEach implements Callable<Object> {
    List<Item> items = Item.createList()

    Object call() {
        List<String> names = []
        items.each { Item item -> names.add(item.name) }
        names
    }
}

class ClosureChain implements Callable<Object> {
    List<Item> items = Item.createList()

    Object call() {
        items.findAll { it.quantity > 1 }.collect { it.quantity }.inject(0) { int sum, int quantity -> sum + quantity }
    }
}

class ClosureCall implements Callable<Object> {
    List<Item> items = Item.createList()
    List<Closure<Integer>> rules = [{ Item item -> item.quantity }, { Item item -> item.tags.size() }, { Item item -> item.name.length() }]

    Object call() {
        int total = 0
        for (Item item : items) {
            for (Closure<Integer> rule : rules) {
                total += rule(item)
            }
        }
        total
    }
}

class ClosureOwner implements Callable<Object> {
    List<Item> items = Item.createList()
    int factor = 3

    int getPrice(Item item) { item.quantity }

    Object call() { items.collect { Item item -> getPrice(item) * factor } }
}

class NestedDelegates implements Callable<Object> {
    List<Item> items = Item.createList()

    static class Order {
        int total

        void line(@DelegatesTo(Line) Closure<?> body) {
            body.delegate = new Line()
            body.call()
        }

        void charge(int amount) { total += amount }
    }

    static class Line {
        String label

        void describe(String text) { label = text }
    }

    static Order order(@DelegatesTo(Order) Closure<?> body) {
        Order order = new Order()
        body.delegate = order
        body.call()
        order
    }

    Object call() {
        int total = 0
        for (Item item : items) {
            Item current = item
            total += order { line { describe(current.name); charge(current.quantity) } }.total
        }
        total
    }
}

class PropertyWrites implements Callable<Object> {
    List<Item> items = Item.createList()
    Item copy = new Item()

    Object call() {
        for (Item item : items) {
            copy.name = item.name
            copy.quantity = item.quantity
            copy.status = item.status
        }
        copy.name
    }
}

class DelegateWrites implements Callable<Object> {
    List<Item> items = Item.createList()
    Item copy = new Item()

    Object call() {
        for (Item item : items) {
            Item source = item
            copy.with { name = source.name; quantity = source.quantity }
        }
        copy.name
    }
}

class MapConstructor implements Callable<Object> {
    List<Item> items = Item.createList()
    Item last

    Object call() {
        for (Item item : items) {
            last = new Item(name: item.name, quantity: item.quantity, status: item.status)
        }
        last.name
    }
}

class SpreadRead implements Callable<Object> {
    List<Item> items = Item.createList()

    Object call() { items*.name }
}

class SpreadCall implements Callable<Object> {
    List<Item> items = Item.createList()

    Object call() { items*.multiplyQuantity(3) }
}

class Comparisons implements Callable<Object> {
    List<Item> items = Item.createList()

    Object call() {
        int count = 0
        Item first = items.get(0)
        for (Item item : items) {
            if (item.status == Status.PAID || item.status > first.status && item != first) {
                count++
            }
        }
        count
    }
}

class SwitchCases implements Callable<Object> {
    List<Object> values = (0..<100).collect { int index -> (Object) ['text', index, Status.PAID, [index]].get(index % 4) }

    static int classify(Object value) {
        switch (value) {
            case 'text': return 1
            case Status.PAID: return 2
            case Number: return 3
            default: return 4
        }
    }

    Object call() {
        int total = 0
        for (Object value : values) {
            total += classify(value)
        }
        total
    }
}

class TruthTests implements Callable<Object> {
    List<Item> items = Item.createList()

    Object call() {
        int count = 0
        for (Item item : items) {
            if (item && item.name && item.tags) {
                count++
            }
        }
        count
    }
}

class Casts implements Callable<Object> {
    List<Item> items = Item.createList()

    static long addLengths(CharSequence name, Number quantity) { name.length() + quantity.longValue() }

    Object call() {
        long total = 0
        for (Item item : items) {
            total += addLengths((CharSequence) item.name, item.quantity as Long)
        }
        total
    }
}
