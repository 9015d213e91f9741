package bank.notify;

import bank.accounts.Account;
import bank.common.Retry;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** Real-time pushes about card activity. */
public class SpendAlerts extends Notifier {
    private final Map<String, Long> floors = new HashMap<>();
    private final BiConsumer<String, String> pushGateway;

    public SpendAlerts(BiConsumer<String, String> pushGateway) {
        this.pushGateway = pushGateway;
    }

    public void warnBelow(Account account, long cents) {
        floors.put(account.iban, cents);
    }

    public void onAuthorised(Account account, String merchant, long cents) {
        send(account.owner, Topic.SPENDING, "You spent EUR " + BigDecimal.valueOf(cents, 2) + " at " + merchant);
        Long floor = floors.get(account.iban);
        long left = account.available();
        // Only on the way down through the floor, not for every coffee after that.
        if (floor != null && left < floor && left + cents >= floor) {
            send(account.owner, Topic.BALANCE, "Your balance is running low");
        }
    }

    @Override
    protected void deliver(String user, String text) {
        Retry.withBackoff(3, () -> pushGateway.accept(user, text));
    }
}
