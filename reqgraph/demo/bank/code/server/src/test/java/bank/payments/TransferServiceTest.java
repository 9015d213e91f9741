package bank.payments;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import bank.accounts.Account;
import bank.audit.AuditLog;
import java.time.Instant;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class TransferServiceTest {
    private final LocalDate day = LocalDate.of(2024, 3, 1);
    private final Account current = new Account("current", "user1", 9_000_00);
    private final Account savings = new Account("savings", "user1", 0);
    private final TransferService service = new TransferService(new LimitPolicy(), (a, b, c) -> {}, new AuditLog());

    @Test
    void internalMoveCreditsTheOtherSide() {
        service.moveInternal("k1", current, savings, 40_00, day);
        assertEquals(-40_00, current.booked());
        assertEquals(40_00, savings.booked());
    }

    @Test
    void cannotSendMoreThanIsThere() {
        assertThrows(IllegalStateException.class, () -> service.moveInternal("k1", savings, current, 1, day));
    }

    /** Regression test for PAY-11. */
    @Test
    void replayedKeyIsIgnored() {
        service.moveInternal("k1", current, savings, 40_00, day);
        service.moveInternal("k1", current, savings, 40_00, day);
        assertEquals(40_00, savings.booked());
    }

    @Test
    void dailyCapCountsEarlierPayments() {
        PayeeBook.Payee landlord = new PayeeBook.Payee("Landlord", "elsewhere", Instant.EPOCH);
        service.pay("k1", current, landlord, 5_000_00, true, day);
        assertThrows(IllegalStateException.class, () -> service.pay("k2", current, landlord, 1, true, day));
    }
}
