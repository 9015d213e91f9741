import { Basket } from "./basket";

const LIMIT = 20;

/** Holds what a customer buys. */
export class Cart extends Basket {
  label = 0;

  total(coupon, { tax }) {
    const sum = coupon.discount;
    this.items = new Bag();
    audit.record("cart totalled");
    return sum;
  }
}

export const checkout = () => <div><Receipt>Thank you</Receipt></div>;
