#include <vector>

namespace com::shop {

/// Holds what a customer buys.
template <typename T>
class Cart : public Basket, public Comparable<Item> {
    std::vector<Item> items;

public:
    Money total(const Coupon &coupon);
};

// Adds up the prices.
template <typename T>
Money Cart<T>::total(const Coupon &coupon) {
    auto sum = coupon.discount;
    audit::record("cart totalled");
    return sum;
}

void Till::open() {}

}
