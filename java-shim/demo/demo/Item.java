package demo;

/** A line of an order. The script reads its properties by name, and amounts are in cents. */
public abstract class Item {
    private final long quantity;

    Item(long quantity) {
        this.quantity = quantity;
    }

    public long quantity() {
        return quantity;
    }

    public abstract long price();

    public abstract long shipping();

    /** Returns the mean price of a unit, where the first costs {@code listPrice} and each further one is cheaper. */
    final long applyBulkDiscount(long listPrice) {
        long total = 0;
        for (long unit = 0; unit < quantity; unit++) {
            total += listPrice * 500 / (500 + unit);
        }
        return total / quantity;
    }

    /** Returns an item of one of four classes, chosen by {@code index}. */
    static Item create(int index, long quantity) {
        switch (index % 4) {
            case 0: return new Book(quantity);
            case 1: return new Pen(quantity);
            case 2: return new Lamp(quantity);
            default: return new Rug(quantity);
        }
    }
}

final class Book extends Item {
    Book(long quantity) { super(quantity); }
    @Override public long price() { return applyBulkDiscount(1200); }
    @Override public long shipping() { return quantity() < 3 ? 250 : 0; }
}

final class Pen extends Item {
    Pen(long quantity) { super(quantity); }
    @Override public long price() { return applyBulkDiscount(150); }
    @Override public long shipping() { return 90; }
}

final class Lamp extends Item {
    Lamp(long quantity) { super(quantity); }
    @Override public long price() { return applyBulkDiscount(3900); }
    @Override public long shipping() { return 400 * quantity(); }
}

final class Rug extends Item {
    Rug(long quantity) { super(quantity); }
    @Override public long price() { return applyBulkDiscount(9900); }
    @Override public long shipping() { return 1500 + 700 * quantity(); }
}
