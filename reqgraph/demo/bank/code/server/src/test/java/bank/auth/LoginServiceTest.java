package bank.auth;

import static org.junit.jupiter.api.Assertions.assertEquals;

import bank.audit.AuditLog;
import bank.auth.LoginService.Outcome;
import bank.notify.SpendAlerts;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LoginServiceTest {
    private static final String GOOD = "plum kettle orbit";
    private final Instant now = Instant.EPOCH;
    private final Credentials user = new Credentials("user1", GOOD);
    private final LoginService service = new LoginService(
            new OtpService((to, sms) -> {}), new SessionStore(), new SpendAlerts((to, text) -> {}), new AuditLog());

    @Test
    void correctPasswordLogsIn() {
        user.trustedDevices.add("phone");
        assertEquals(Outcome.OK, service.login(user, GOOD, "phone", null, now).outcome());
    }

    @Test
    void unknownDeviceIsChallenged() {
        assertEquals(Outcome.OTP_NEEDED, service.login(user, GOOD, "tablet", null, now).outcome());
    }

    // Verifies: AUTH-4
    @Test
    void fiveBadGuessesLockTheUser() {
        for (int i = 0; i < 5; i++) service.login(user, "nope", "phone", null, now);
        assertEquals(Outcome.LOCKED, service.login(user, GOOD, "phone", null, now.plusSeconds(29 * 60)).outcome());
    }
}
