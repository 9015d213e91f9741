package bank.budget;

import static org.junit.jupiter.api.Assertions.assertEquals;

import bank.budget.BudgetTracker.Category;
import bank.notify.SpendAlerts;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BudgetTrackerTest {
    private final YearMonth march = YearMonth.of(2024, 3);
    private final List<String> pushes = new ArrayList<>();
    private final BudgetTracker tracker = new BudgetTracker("user1", new SpendAlerts((to, text) -> pushes.add(text)));

    @Test
    void supermarketsCountAsGroceries() {
        assertEquals(Category.GROCERIES, BudgetTracker.classify(5411));
    }

    @Test
    void nudgesOnceWhenAllowanceRunsLow() {
        tracker.setAllowance(Category.GROCERIES, 100_00);
        tracker.onPurchase(5411, 80_00, march);
        tracker.onPurchase(5411, 5_00, march);
        assertEquals(1, pushes.size());
        assertEquals(15_00, tracker.remaining(Category.GROCERIES, march));
    }
}
