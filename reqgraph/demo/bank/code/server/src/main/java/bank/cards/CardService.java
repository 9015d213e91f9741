package bank.cards;

import bank.accounts.Account;
import bank.audit.AuditLog;
import bank.notify.SpendAlerts;
import java.util.function.Supplier;

public record CardService(Supplier<String> panIssuer, SpendAlerts alerts, AuditLog audit) {
    public enum Status { ACTIVE, FROZEN, CANCELLED }

    public static class Card {
        final String pan;
        final Account account;
        Status status = Status.ACTIVE;
        public boolean ecommerceEnabled = true;

        Card(String pan, Account account) {
            this.pan = pan;
            this.account = account;
        }
    }

    public Card issue(Account account) {
        return new Card(panIssuer.get(), account);
    }

    public void setFrozen(Card card, boolean frozen) {
        transition(card, frozen ? Status.FROZEN : Status.ACTIVE);
    }

    public Card reportLost(Card card) {
        transition(card, Status.CANCELLED);
        return issue(card.account);
    }

    /** Called by the processor for every tap, swipe or web checkout. */
    public boolean authorise(Card card, String merchant, long cents, boolean online) {
        if (card.status != Status.ACTIVE || (online && !card.ecommerceEnabled)) return false;
        if (cents > card.account.available()) return false;
        card.account.hold(cents);
        alerts.onAuthorised(card.account, merchant, cents);
        return true;
    }

    private void transition(Card card, Status next) {
        if (card.status == Status.CANCELLED) throw new IllegalStateException("card is cancelled");
        card.status = next;
        audit.append(card.account.owner, "card " + next);
    }
}
