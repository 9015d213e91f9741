package com.shop;

import java.util.List;

/** Holds what a customer buys. */
@Entity
public class Cart extends Basket implements Comparable<Cart> {
    private List<Item> items;

    Money total(Coupon coupon) {
        var sum = coupon.discount;
        audit.record("cart totalled");
        return sum;
    }

    enum State { OPEN }
}
