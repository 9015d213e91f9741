package bank.payments;

import bank.accounts.Account;
import bank.audit.AuditLog;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.Set;

public class TransferService {
    public interface SepaGateway {
        void submit(String debtorIban, String creditorIban, long cents);
    }

    private final Set<String> idempotencyKeys = new HashSet<>();
    private final LimitPolicy limits;
    private final SepaGateway clearing;
    private final AuditLog audit;

    public TransferService(LimitPolicy limits, SepaGateway clearing, AuditLog audit) {
        this.limits = limits;
        this.clearing = clearing;
        this.audit = audit;
    }

    public synchronized void moveInternal(String key, Account from, Account to, long cents, LocalDate day) {
        if (!from.owner.equals(to.owner)) throw new IllegalArgumentException("different owners");
        debit(key, from, to.iban, cents, day, () -> to.post(day, "From " + from.iban, cents));
    }

    public synchronized void pay(
            String key, Account from, PayeeBook.Payee payee, long cents, boolean otpVerified, LocalDate day) {
        debit(key, from, payee.iban(), cents, day, () -> {
            limits.check(from.owner, payee, cents, otpVerified, day);
            clearing.submit(from.iban, payee.iban(), cents);
            limits.consume(from.owner, cents, day);
        });
    }

    private void debit(String key, Account from, String target, long cents, LocalDate day, Runnable deliver) {
        if (idempotencyKeys.contains(key)) return; // the app resends after a timeout
        if (cents <= 0) throw new IllegalArgumentException("amount must be positive");
        if (cents > from.available()) throw new IllegalStateException("insufficient funds");
        deliver.run();
        from.post(day, "To " + target, -cents);
        idempotencyKeys.add(key);
        audit.append(from.owner, "transfer " + key);
    }
}
