package bank.auth;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

public class SessionStore {
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);

    private record Session(String user, Instant lastSeen) {}

    private final Map<String, Session> byToken = new ConcurrentHashMap<>();

    public String open(String user, Instant now) {
        String token = UUID.randomUUID().toString();
        byToken.put(token, new Session(user, now));
        return token;
    }

    /** Sliding expiry: every call pushes the deadline back. */
    public Optional<String> touch(String token, Instant now) {
        Session live = byToken.computeIfPresent(token, (key, session) ->
                now.isAfter(session.lastSeen().plus(IDLE_TIMEOUT)) ? null : new Session(session.user(), now));
        return Optional.ofNullable(live).map(Session::user);
    }

    public void revokeAll(String user) {
        byToken.values().removeIf(session -> session.user().equals(user));
    }
}
