import type { Coupon } from "./coupon";

/** Holds what a customer buys. */
@Entity()
export class Cart extends Basket implements Comparable<Cart> {
  private items: Item[];

  constructor(private owner: Customer) {}

  total(coupon: Coupon): Money {
    const sum = coupon.discount;
    audit.record("cart totalled");
    return sum;
  }
}

export interface Priced {
  price: number;
}

enum State { Open }
