package bank.audit;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/** Append-only and hash-chained: editing a row breaks every digest after it. See NFR-4. */
public class AuditLog {
    private record Row(String payload, String digest) {}

    private final List<Row> rows = new ArrayList<>();
    private String head = "";

    public synchronized void append(String actor, String event) {
        String payload = Instant.now() + "|" + actor + "|" + event;
        head = DigestUtils.sha256Hex(head + payload);
        rows.add(new Row(payload, head));
    }

    public synchronized boolean intact() {
        String expected = "";
        for (Row row : rows) {
            expected = DigestUtils.sha256Hex(expected + row.payload());
            if (!expected.equals(row.digest())) return false;
        }
        return expected.equals(head);
    }
}
