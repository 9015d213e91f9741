package bank.budget;

import bank.accounts.Account;

/** Money put aside for something. Never overdrawn. */
public class SavingsPot extends Account {
    public final String label;
    private final long target;

    public SavingsPot(String iban, String owner, String label, long target) {
        super(iban, owner, 0);
        if (target <= 0) throw new IllegalArgumentException("target must be positive");
        this.label = label;
        this.target = target;
    }

    public int percentComplete() {
        return (int) Math.min(100, booked() * 100 / target);
    }

    public long stillToSave() {
        return Math.max(0, target - booked());
    }
}
