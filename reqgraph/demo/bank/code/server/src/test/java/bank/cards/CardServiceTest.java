package bank.cards;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import bank.accounts.Account;
import bank.audit.AuditLog;
import bank.notify.SpendAlerts;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class CardServiceTest {
    private final CardService service =
            new CardService(() -> UUID.randomUUID().toString(), new SpendAlerts((to, text) -> {}), new AuditLog());
    private final CardService.Card card = service.issue(new Account("current", "user1", 100_00));

    @Test
    void frozenCardIsDeclinedUntilThawed() {
        service.setFrozen(card, true);
        assertFalse(service.authorise(card, "Bakery", 3_00, false));
        service.setFrozen(card, false);
        assertTrue(service.authorise(card, "Bakery", 3_00, false));
    }

    @Test
    void lostCardIsReissued() {
        assertNotEquals(card.pan, service.reportLost(card).pan);
        assertFalse(service.authorise(card, "Bakery", 3_00, false));
    }
}
