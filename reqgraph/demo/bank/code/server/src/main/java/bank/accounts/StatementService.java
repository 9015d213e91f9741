package bank.accounts;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;

public class StatementService {
    private static final int RETENTION_YEARS = 7;

    public record Statement(String iban, YearMonth period, long opening, List<Account.Entry> lines, long closing) {}

    private final List<Statement> archive = new ArrayList<>();

    /** Run by the month-end batch. */
    public Statement closePeriod(Account account, YearMonth period) {
        long opening = total(account.between(LocalDate.MIN, period.atDay(1).minusDays(1)));
        List<Account.Entry> lines = account.between(period.atDay(1), period.atEndOfMonth());
        Statement statement = new Statement(account.iban, period, opening, lines, opening + total(lines));
        archive.add(statement);
        return statement;
    }

    public void purge(YearMonth current) {
        archive.removeIf(s -> s.period().plusYears(RETENTION_YEARS).isBefore(current));
    }

    public String toCsv(Account account, LocalDate from, LocalDate to) {
        StringBuilder out = new StringBuilder("date,narrative,amount\n");
        for (Account.Entry e : account.between(from, to)) {
            String text = e.narrative().replace("\"", "\"\"");
            out.append("%s,\"%s\",%s\n".formatted(e.date(), text, BigDecimal.valueOf(e.cents(), 2)));
        }
        return out.toString();
    }

    private static long total(List<Account.Entry> entries) {
        return entries.stream().mapToLong(Account.Entry::cents).sum();
    }
}
