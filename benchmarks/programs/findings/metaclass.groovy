// A metaclass that changes in every round. Fixed by changing it once.
class Order {
    int amount
}

def addTax() {
    Order.metaClass.tax = { -> delegate.amount * 2 } // finding
}

def isFixed = Boolean.getBoolean('fixed')
addTax()
def orders = (1..50).collect { new Order(amount: it) }
Rounds.serve {
    if (!isFixed) addTax()
    def total = 0
    for (order in orders) {
        total += order.tax()
    }
    total
}
