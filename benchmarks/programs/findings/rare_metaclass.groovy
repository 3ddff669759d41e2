// One object's metaclass changes now and then. Fixed by a method of its class.
class Invoice {
    int cents
    int withTax() { cents + 19 }
}

class Letter {
    String greet() { 'Dear customer' }
}

def isFixed = Boolean.getBoolean('fixed')
def invoices = (1..300).collect { new Invoice(cents: it) }
int round = 0
Rounds.serve {
    if (++round % 80 == 0 && !isFixed) {
        new Letter().metaClass.greet = { -> 'Hello' } // finding
    }
    int total = 0
    for (invoice in invoices) {
        total += invoice.withTax()
    }
    total
}
