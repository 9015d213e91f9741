package bank.auth;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class SessionStoreTest {
    private final Instant start = Instant.EPOCH;
    private final SessionStore store = new SessionStore();

    @Test
    void tokenExpiresAfterInactivity() {
        String token = store.open("user1", start);
        assertTrue(store.touch(token, start.plusSeconds(301)).isEmpty());
    }

    @Test
    void activityKeepsItAlive() {
        String token = store.open("user1", start);
        store.touch(token, start.plusSeconds(200));
        assertTrue(store.touch(token, start.plusSeconds(400)).isPresent());
    }
}
