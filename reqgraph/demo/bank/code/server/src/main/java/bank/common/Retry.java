package bank.common;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Exponential backoff with jitter for flaky downstream calls. */
public final class Retry {
    private Retry() {}

    public static void withBackoff(int attempts, Runnable call) {
        long delayMillis = 100;
        for (int attempt = 1; ; attempt++) {
            try {
                call.run();
                return;
            } catch (RuntimeException e) {
                if (attempt >= attempts) throw e;
                long jitter = ThreadLocalRandom.current().nextLong(delayMillis);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(delayMillis + jitter));
                delayMillis *= 2;
            }
        }
    }
}
