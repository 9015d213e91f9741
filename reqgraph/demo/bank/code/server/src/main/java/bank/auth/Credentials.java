package bank.auth;

import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.mindrot.jbcrypt.BCrypt;

public class Credentials {
    private static final int MIN_LENGTH = 12;

    final String username;
    final Set<String> trustedDevices = new HashSet<>();
    int failures;
    Instant lockedUntil = Instant.MIN;
    private String hash;

    public Credentials(String username, String password) {
        this.username = username;
        this.hash = hashIfStrong(password);
    }

    boolean matches(String password) {
        return BCrypt.checkpw(password, hash);
    }

    /** The "forgot password" flow. Whoever knew the old one is kicked out. */
    public boolean reset(String password, String code, OtpService otp, SessionStore sessions, Instant now) {
        String next = hashIfStrong(password);
        if (!otp.redeem(username, code, now)) return false;
        hash = next;
        sessions.revokeAll(username);
        return true;
    }

    private String hashIfStrong(String password) {
        if (password.length() < MIN_LENGTH || password.toLowerCase().contains(username.toLowerCase())) {
            throw new IllegalArgumentException("weak password");
        }
        return BCrypt.hashpw(password, BCrypt.gensalt());
    }
}
