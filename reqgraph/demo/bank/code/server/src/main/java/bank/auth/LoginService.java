package bank.auth;

import bank.audit.AuditLog;
import bank.notify.Notifier;
import java.time.Duration;
import java.time.Instant;

public record LoginService(OtpService otp, SessionStore sessions, Notifier notifier, AuditLog audit) {
    private static final int MAX_FAILURES = 5;
    private static final Duration PENALTY = Duration.ofMinutes(30);

    public enum Outcome { OK, BAD_CREDENTIALS, LOCKED, OTP_NEEDED }

    public record Result(Outcome outcome, String token) {}

    public Result login(Credentials user, String password, String deviceId, String code, Instant now) {
        Outcome outcome = authenticate(user, password, deviceId, code, now);
        audit.append(user.username, "login " + outcome);
        return new Result(outcome, outcome == Outcome.OK ? sessions.open(user.username, now) : null);
    }

    private Outcome authenticate(Credentials user, String password, String deviceId, String code, Instant now) {
        if (now.isBefore(user.lockedUntil)) return Outcome.LOCKED;
        if (!user.matches(password)) return countFailure(user, now);
        user.failures = 0;
        if (user.trustedDevices.contains(deviceId)) return Outcome.OK;
        if (code == null || !otp.redeem(user.username, code, now)) {
            otp.issue(user.username, now);
            return Outcome.OTP_NEEDED;
        }
        user.trustedDevices.add(deviceId);
        notifier.send(user.username, Notifier.Topic.SECURITY, "New login from " + deviceId + ". Was this you?");
        return Outcome.OK;
    }

    /** Enforces the lock-out rule (AUTH-4). */
    private Outcome countFailure(Credentials user, Instant now) {
        if (++user.failures < MAX_FAILURES) return Outcome.BAD_CREDENTIALS;
        user.failures = 0;
        user.lockedUntil = now.plus(PENALTY);
        return Outcome.LOCKED;
    }
}
