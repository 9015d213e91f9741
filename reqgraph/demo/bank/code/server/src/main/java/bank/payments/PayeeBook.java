package bank.payments;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** One user's saved beneficiaries. */
public class PayeeBook {
    public record Payee(String nickname, String iban, Instant addedAt) {
        boolean isFresh() {
            return Duration.between(addedAt, Instant.now()).toHours() < 24;
        }
    }

    private final Map<String, Payee> byIban = new LinkedHashMap<>();

    public Payee add(String nickname, String rawIban) {
        String iban = rawIban.replace(" ", "").toUpperCase();
        if (!checksumOk(iban)) throw new IllegalArgumentException("invalid IBAN");
        return byIban.computeIfAbsent(iban, key -> new Payee(nickname, key, Instant.now()));
    }

    public void rename(String iban, String nickname) {
        byIban.computeIfPresent(iban, (key, old) -> new Payee(nickname, key, old.addedAt()));
    }

    public void delete(String iban) {
        byIban.remove(iban);
    }

    // mod 97, one character at a time so that it fits in an int
    static boolean checksumOk(String iban) {
        if (!iban.matches("[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")) return false;
        int rest = 0;
        for (char c : (iban.substring(4) + iban.substring(0, 4)).toCharArray()) {
            int value = Character.digit(c, 36);
            rest = (rest * (value > 9 ? 100 : 10) + value) % 97;
        }
        return rest == 1;
    }
}
