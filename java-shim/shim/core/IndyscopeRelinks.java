package java.lang.invoke;

import java.lang.ref.WeakReference;

/** Finds the outer sites of a real call site whose target has changed. It keeps neither alive, and readers take no lock. */
final class IndyscopeRelinks {
    private static final int SMALLEST = 256;

    private static volatile Entry[] table;
    private static int entries;

    private static final class Entry extends WeakReference<IndyscopeSite> {
        final int hash;
        final Entry next;

        Entry(IndyscopeSite site, int hash, Entry next) {
            super(site);
            this.hash = hash;
            this.next = next;
        }
    }

    private IndyscopeRelinks() {}

    static void watch(IndyscopeSite site) {
        if (site.delegate != null) {
            add(site, System.identityHashCode(site.delegate));
        }
    }

    private static synchronized void add(IndyscopeSite site, int hash) {
        Entry[] buckets = table == null || entries >= table.length ? liveEntries() : table;
        insert(buckets, site, hash);
        table = buckets;
    }

    private static void insert(Entry[] buckets, IndyscopeSite site, int hash) {
        int bucket = hash & buckets.length - 1;
        buckets[bucket] = new Entry(site, hash, buckets[bucket]);
        entries++;
    }

    /** A new table, with room for as many sites again as are alive. */
    private static Entry[] liveEntries() {
        Entry[] old = table == null ? new Entry[0] : table;
        int alive = 0;
        for (Entry first : old) {
            for (Entry entry = first; entry != null; entry = entry.next) {
                alive += entry.get() == null ? 0 : 1;
            }
        }
        Entry[] buckets = new Entry[Math.max(SMALLEST, Integer.highestOneBit(alive) * 2)];
        if (alive > buckets.length * 3 / 4) {
            buckets = new Entry[buckets.length * 2];
        }
        entries = 0;
        for (Entry first : old) {
            for (Entry entry = first; entry != null; entry = entry.next) {
                IndyscopeSite site = entry.get();
                if (site != null) {
                    insert(buckets, site, entry.hash);
                }
            }
        }
        return buckets;
    }

    static void targetChanged(CallSite real) {
        Entry[] buckets = table;
        if (buckets == null) {
            return;
        }
        int hash = System.identityHashCode(real);
        for (Entry entry = buckets[hash & buckets.length - 1]; entry != null; entry = entry.next) {
            IndyscopeSite site = entry.hash == hash ? entry.get() : null;
            if (site != null && site.delegate == real) {
                site.targetChanged();
            }
        }
    }
}
