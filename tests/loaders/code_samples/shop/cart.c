#include "cart.h"

#define LIMIT 20
#define CLAMP(n) smaller(n, LIMIT)

enum state { OPEN };
typedef struct cart {
    item_t *items;
} cart_t;

static int opened = 0;

/* Adds up the prices. */
money_t *total(const coupon_t *coupon)
{
    int sum = coupon->discount; // before tax
    record("cart totalled");
    return sum;
}
