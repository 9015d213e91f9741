package com.shop

import java.util.Currency

/** Holds what a customer buys. */
@Entity
class Cart(val items: List<Item>, owner: Customer) : Basket(), Comparable<Cart> {
    var label = 0

    fun total(coupon: Coupon): Money {
        val sum = coupon.discount
        audit.record("cart totalled")
        return sum
    }

    enum class State { OPEN }
}

object Till { fun open() {} }

fun checkout() = Cart()
