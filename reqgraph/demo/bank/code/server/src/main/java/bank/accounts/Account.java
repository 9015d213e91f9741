package bank.accounts;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** All amounts are in euro cents. */
public class Account {
    public record Entry(LocalDate date, String narrative, long cents) {}

    public final String iban;
    public final String owner;
    private final long overdraft;
    private final List<Entry> ledger = new ArrayList<>();
    private long holds;

    public Account(String iban, String owner, long overdraft) {
        this.iban = iban;
        this.owner = owner;
        this.overdraft = overdraft;
    }

    public long booked() {
        return ledger.stream().mapToLong(Entry::cents).sum();
    }

    public long available() {
        return booked() + overdraft - holds;
    }

    /** Reserves money for a card authorisation that has not settled yet. */
    public void hold(long cents) {
        holds += cents;
    }

    public void post(LocalDate date, String narrative, long cents) {
        ledger.add(new Entry(date, narrative, cents));
    }

    public List<Entry> between(LocalDate from, LocalDate to) {
        return ledger.stream().filter(e -> !e.date().isBefore(from) && !e.date().isAfter(to)).toList();
    }
}
