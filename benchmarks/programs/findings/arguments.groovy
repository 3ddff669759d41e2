// An argument that changes its type from call to call. Fixed by converting it first.
class Scale {
    def doubled(amount) { 2 }
}

def amounts = [1, 2L, 3G] * 100
if (Boolean.getBoolean('fixed')) {
    amounts = amounts.collect { it as long }
}
def scale = new Scale()
Rounds.serve {
    def total = 0
    for (amount in amounts) {
        total += scale.doubled(amount) // finding
    }
    total
}
