package bank.budget;

import bank.notify.Notifier;
import java.time.YearMonth;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

public class BudgetTracker {
    public enum Category { GROCERIES, EATING_OUT, TRANSPORT, OTHER }

    private record Slot(Category category, YearMonth month) {}

    private final Map<Category, Long> allowances = new EnumMap<>(Category.class);
    private final Map<Slot, Long> spent = new HashMap<>();
    private final String user;
    private final Notifier notifier;

    public BudgetTracker(String user, Notifier notifier) {
        this.user = user;
        this.notifier = notifier;
    }

    static Category classify(int mcc) {
        return switch (mcc) {
            case 5411, 5499 -> Category.GROCERIES;
            case 5812, 5814 -> Category.EATING_OUT;
            case 4111, 4121, 5541 -> Category.TRANSPORT;
            default -> Category.OTHER;
        };
    }

    public void setAllowance(Category category, long cents) {
        allowances.put(category, cents);
    }

    public long remaining(Category category, YearMonth month) {
        return allowances.getOrDefault(category, 0L) - spent.getOrDefault(new Slot(category, month), 0L);
    }

    public void onPurchase(int mcc, long cents, YearMonth month) {
        Category category = classify(mcc);
        long total = spent.merge(new Slot(category, month), cents, Long::sum);
        long nudgeAt = allowances.getOrDefault(category, 0L) * 80 / 100;
        if (nudgeAt > 0 && total >= nudgeAt && total - cents < nudgeAt) {
            notifier.send(user, Notifier.Topic.BUDGET, "Your " + category + " budget is nearly used up");
        }
    }
}
