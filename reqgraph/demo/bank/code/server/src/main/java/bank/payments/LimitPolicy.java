package bank.payments;

import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;

/** Fraud controls on outgoing money. */
public class LimitPolicy {
    private static final long DAILY_CAP = 5_000_00;
    private static final long STEP_UP_ABOVE = 1_000_00;
    private static final long FRESH_PAYEE_CAP = 250_00;

    private record Bucket(String user, LocalDate day) {}

    private final Map<Bucket, Long> sent = new HashMap<>();

    public void check(String user, PayeeBook.Payee payee, long cents, boolean otpVerified, LocalDate day) {
        // Implements: PAY-3
        if (sent.getOrDefault(new Bucket(user, day), 0L) + cents > DAILY_CAP) {
            throw new IllegalStateException("daily cap reached");
        }
        if (payee.isFresh() && cents > FRESH_PAYEE_CAP) {
            throw new IllegalStateException("payee was added too recently for this amount");
        }
        if (cents > STEP_UP_ABOVE && !otpVerified) {
            throw new IllegalStateException("OTP step-up needed");
        }
    }

    public void consume(String user, long cents, LocalDate day) {
        sent.merge(new Bucket(user, day), cents, Long::sum);
    }
}
