using System.Collections.Generic;

namespace Com.Shop
{
    /// <summary>
    /// Holds what a customer buys.
    /// </summary>
    [Entity]
    public class Cart : Basket, IComparable<Cart>
    {
        private List<Item> items;
        public string Label { get; set; }

        Money Total(Coupon coupon)
        {
            var sum = coupon.Discount;
            Audit.Record("cart totalled");
            return sum;
        }

        enum State { Open }
    }
}
