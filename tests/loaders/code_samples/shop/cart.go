package shop

import "example.com/audit"

const Limit = 20

// Total adds up the prices.
func (c *Cart) Total(coupon Coupon) Money {
	sum := coupon.Discount
	audit.Record("cart totalled")
	return sum
}

// Cart holds what
// a customer buys.
type Cart struct {
	Basket
	items []Item
}

type Priced interface {
	Price() Money
}

func Checkout() {}
