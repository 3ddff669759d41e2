// Idioms that need dynamic dispatch. Each Callable is one idiom, and one round covers 100 items.
import java.util.concurrent.Callable

class ComputedCalls implements Callable<Object> {
    List<Item> items = Item.createList()
    List<String> getters = ['getName', 'getQuantity', 'getStatus']

    Object call() {
        Object last = null
        for (Item item : items) {
            for (String getter : getters) {
                last = item."$getter"()
            }
        }
        last
    }
}

class ComputedProperties implements Callable<Object> {
    List<Item> items = Item.createList()
    List<String> names = ['name', 'quantity', 'status']
    Item copy = new Item()

    Object call() {
        for (Item item : items) {
            for (String name : names) {
                copy."$name" = item."$name"
            }
        }
        copy.name
    }
}

class SpreadArguments implements Callable<Object> {
    List<List<Object>> rows = Item.createList().collect { [it.name, it.quantity] }

    int measure(String name, int quantity) { name.length() + quantity }

    Object call() {
        int total = 0
        for (List<Object> row : rows) {
            total += measure(*row)
        }
        total
    }
}

class Repository {
    Map<String, Item> byName = Item.createList().collectEntries { [it.name, it] }

    Object methodMissing(String name, Object arguments) {
        if (!name.startsWith('findBy')) {
            throw new MissingMethodException(name, Repository, arguments)
        }
        byName.get(arguments[0])
    }
}

class DynamicFinders implements Callable<Object> {
    List<Item> items = Item.createList()
    Repository repository = new Repository()

    Object call() {
        int total = 0
        for (Item item : items) {
            total += repository.findByName(item.name).quantity
        }
        total
    }
}

class Settings {
    Map<String, Integer> values = [timeout: 30, retries: 2]

    Object propertyMissing(String name) { values.get(name) }
}

class MissingProperties implements Callable<Object> {
    List<Item> items = Item.createList()
    Settings settings = new Settings()

    Object call() {
        int total = 0
        for (Item item : items) {
            total += settings.timeout + settings.retries
        }
        total
    }
}

class Interceptor implements Callable<Object> {
    static class Recorder implements GroovyInterceptable {
        Object invokeMethod(String name, Object arguments) { name.length() }
    }

    List<Item> items = Item.createList()
    Recorder recorder = new Recorder()

    Object call() {
        int total = 0
        for (Item item : items) {
            total += recorder.record(item)
        }
        total
    }
}

class ScriptBinding implements Callable<Object> {
    static class Totals extends Script {
        Object run() {
            total = 0
            items.each { item -> total += item.quantity * factor }
            total
        }
    }

    Script script = new Totals(binding: new Binding(items: Item.createList(), factor: 3))

    Object call() { script.run() }
}

class ExpandoMethods implements Callable<Object> {
    static class Account {
        int balance = 5
    }

    static {
        Account.metaClass.multiplyBalance = { int factor -> delegate.balance * factor }
    }

    List<Account> accounts = (0..<100).collect { new Account() }

    Object call() {
        int total = 0
        for (Account account : accounts) {
            total += account.multiplyBalance(3)
        }
        total
    }
}

class InstanceMetaClasses implements Callable<Object> {
    List<BitSet> sets = (0..<100).collect { int index -> BitSet.valueOf([index] as long[]) }

    InstanceMetaClasses() {
        sets[0].metaClass.cardinality = { -> 64 }
    }

    Object call() {
        int total = 0
        for (BitSet set : sets) {
            total += set.cardinality()
        }
        total
    }
}

class CategoryPerBatch implements Callable<Object> {
    static class Pricing {
        static int getPrice(Item item) { item.quantity * 3 }
    }

    List<Item> items = Item.createList()

    Object call() {
        use(Pricing) {
            int total = 0
            for (Item item : items) {
                total += item.getPrice()
            }
            total
        }
    }
}

class ManyReceivers implements Callable<Object> {
    List<Object> kinds = [[1], [1] as LinkedList, [1] as Set, [1] as TreeSet, [1] as Vector, [1] as Stack, [a: 1],
                          [a: 1] as TreeMap, new Hashtable<>(), new ArrayDeque<>(), new PriorityQueue<>(), new BitSet()]
    List<Object> receivers = (0..<100).collect { int index -> kinds[index % kinds.size()] }

    Object call() {
        int total = 0
        for (Object receiver : receivers) {
            total += receiver.size()
        }
        total
    }
}
