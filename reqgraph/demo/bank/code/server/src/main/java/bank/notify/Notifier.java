package bank.notify;

import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Applies opt-outs and do-not-disturb; subclasses supply the channel. */
public abstract class Notifier {
    public enum Topic { SECURITY, SPENDING, BALANCE, PAYMENTS, BUDGET }

    public record Prefs(Set<Topic> muted, LocalTime quietFrom, LocalTime quietTo) {
        boolean quietAt(LocalTime time) {
            boolean started = !time.isBefore(quietFrom);
            boolean ended = !time.isBefore(quietTo);
            return quietFrom.isAfter(quietTo) ? started || !ended : started && !ended;
        }
    }

    private final Map<String, Prefs> prefs = new HashMap<>();
    private final List<Runnable> deferred = new ArrayList<>();

    public void configure(String user, Prefs chosen) {
        prefs.put(user, chosen);
    }

    public void send(String user, Topic topic, String text) {
        Prefs chosen = prefs.get(user);
        if (chosen != null && topic != Topic.SECURITY) {
            if (chosen.muted().contains(topic)) return;
            if (chosen.quietAt(LocalTime.now())) {
                deferred.add(() -> send(user, topic, text));
                return;
            }
        }
        deliver(user, text);
    }

    public void flushDeferred() {
        List<Runnable> batch = List.copyOf(deferred);
        deferred.clear();
        batch.forEach(Runnable::run);
    }

    protected abstract void deliver(String user, String text);
}
