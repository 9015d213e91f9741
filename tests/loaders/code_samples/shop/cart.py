from shop.basics import Basket, Coupon, Money, audit, entity

LIMIT = 20


# Holds what a customer buys.
@entity
class Cart(Basket):
    label = 0

    def total(self, coupon: Coupon, *extras) -> Money:
        """Adds up the prices."""
        amount = coupon.discount
        self.items = extras
        audit.record("cart totalled")
        return amount


def checkout():
    return Cart()
