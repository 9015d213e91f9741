package bank.auth;

import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Short-lived codes texted to the user as a second factor. */
public class OtpService {
    private static final Duration TTL = Duration.ofMinutes(3);

    private record Challenge(String code, Instant expiresAt) {}

    private final Map<String, Challenge> outstanding = new ConcurrentHashMap<>();
    private final SecureRandom random = new SecureRandom();
    private final BiConsumer<String, String> smsGateway;

    public OtpService(BiConsumer<String, String> smsGateway) {
        this.smsGateway = smsGateway;
    }

    public void issue(String user, Instant now) {
        String code = String.format("%06d", random.nextInt(1_000_000));
        outstanding.put(user, new Challenge(code, now.plus(TTL)));
        smsGateway.accept(user, "Your code is " + code);
    }

    public boolean redeem(String user, String code, Instant now) {
        // Removed even on a wrong guess, so it can't be replayed or brute-forced.
        Challenge challenge = outstanding.remove(user);
        return challenge != null && !now.isAfter(challenge.expiresAt()) && challenge.code().equals(code);
    }
}
