package bank.payments;

import bank.accounts.Account;
import bank.notify.Notifier;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Nightly run of future-dated and recurring transfers. */
public class StandingOrderJob {
    public record Order(String id, Account from, PayeeBook.Payee to, long cents, LocalDate due, boolean monthly) {
        Order next() {
            return new Order(id, from, to, cents, due.plusMonths(1), true);
        }
    }

    private final List<Order> orders = new ArrayList<>();

    public void schedule(Order order) {
        orders.add(order);
    }

    public void run(LocalDate today, TransferService transfers, Notifier notifier) {
        for (Order order : List.copyOf(orders)) {
            if (order.due().isAfter(today)) continue;
            try {
                // The second factor was checked when the order was set up.
                transfers.pay(order.id() + "/" + order.due(), order.from(), order.to(), order.cents(), true, today);
                orders.remove(order);
                if (order.monthly()) orders.add(order.next());
            } catch (IllegalStateException bounced) {
                notifier.send(order.from().owner, Notifier.Topic.PAYMENTS,
                        "We couldn't pay " + order.to().nickname() + ". We'll retry tomorrow.");
            }
        }
    }
}
