package com.acme

class Cart {
    List<Object> items = []

    int total() {
        items.sum { it.price() } as int
    }
}
