"""Why each requirement stands where it does, in words."""

from collections import defaultdict
from collections.abc import Mapping

from reqgraph.kg.keys import renamed
from reqgraph.kg.links import Link
from reqgraph.services.plan.backlog import some
from reqgraph.services.plan.records import Outcome, Placement
from reqgraph.services.plan.scope import UNIT, Backlog, Exclusion

VERBS = {"refines": "Refines", "triggers": "Triggers", "calls": "Calls"}


class Reasons:
    """`releases` has every bundle that can be planned, also those past the `horizon`."""

    def __init__(
        self,
        backlog: Backlog,
        out: Mapping[int, Exclusion],
        releases: Mapping[int, int],
        capacity: int,
        horizon: float,
    ) -> None:
        self._backlog, self._out, self._releases = backlog, out, releases
        self._capacity, self._horizon = capacity, horizon
        self._ids = [node.id for node in renamed(backlog.nodes)]
        self._needs: dict[int, list[tuple[int, Link]]] = defaultdict(list)
        self._frees: dict[int, list[int]] = defaultdict(list)
        bundle_of, needs = backlog.network[1:]
        binding = {(bundle, need) for bundle, listed in enumerate(needs) for need in listed}
        for (a, b), link in sorted((backlog.details | backlog.needs).items()):
            if (bundle_of.get(a), bundle_of.get(b)) in binding:
                self._needs[a].append((b, link))
                self._frees[b].append(a)
        self._flags: dict[int, list[str]] = defaultdict(list)
        self._flag_conflicts()
        self.early = [pair for pair in sorted(backlog.unbound) if self._too_early(*pair)]
        for a, b in self.early:
            self._flags[a].append(f"may need {self._ids[b]} first (proposed)")

    def release(self, item: int) -> int | None:
        release = self._releases.get(self._backlog.network.bundle_of.get(item, -1))
        return release if release and release <= self._horizon else None

    def placement(self, item: int) -> Placement:
        backlog, node = self._backlog, self._backlog.nodes[item]
        state, word = backlog.states[item]
        outcome: Outcome
        flags = self._flags.get(item, [])
        if state != "open":
            outcome, reason = state, f"It is marked {word}."
        elif (bundle := backlog.network.bundle_of[item]) in self._out:
            outcome, reason = self._out[bundle].outcome, self._why_not(item, bundle)
        else:
            outcome, reason = "planned" if self.release(item) else "later", self._why(item, bundle)
            flags = flags + ["over capacity"] * (backlog.bundle_costs[bundle] > self._capacity)
        return Placement(
            node.id,
            self.release(item),
            outcome,
            node.uri,
            node.text("text") or node.text("title"),
            node.text("priority"),
            backlog.reviews[item],
            backlog.costs.get(item, 0) / UNIT,
            round(backlog.values.get(item, 0.0), 2),
            reason,
            flags,
        )

    def _why(self, item: int, bundle: int) -> str:
        backlog, ids, release = self._backlog, self._ids, self._releases[bundle]
        grounds = backlog.nodes[item].text("priority") or "no priority"
        if reviews := backlog.reviews[item]:
            grounds += f", {reviews:,} review{'s' * (reviews > 1)}"
            grounds += " with proposals" * backlog.proposed
        parts = [
            f"Value {round(backlog.values[item], 1):g} ({grounds}) for cost "
            f"{backlog.costs[item] / UNIT:g}{' (no estimate)' * (item in backlog.unestimated)}."
        ]
        if cycle := self._cycle(item, bundle):
            parts.append(f"Ships with {cycle}, in a cycle.")
        earliest = max((self._releases[need] for need in backlog.network.needs[bundle]), default=1)
        if needs := self._needs.get(item):
            need, link = max(needs, key=lambda p: self._releases[backlog.network.bundle_of[p[0]]])
            where = f"release {found}" if (found := self.release(need)) else "later"
            guess = ", proposed" * (link.status == "proposed")
            verb = VERBS.get(link.relation, "Needs")
            others = f" and {len(needs) - 1:,} more" * (len(needs) > 1)
            parts.append(f"{verb} {ids[need]} ({where}{guess}){others}.")
        if release > earliest and earliest <= self._horizon:
            last = int(min(release - 1, self._horizon))
            full = (
                f"Releases {earliest} to {last} have" if last > earliest else f"Release {last} has"
            )
            parts.append(f"{full} no room for it.")
        if freed := self._frees.get(item):
            parts.append(f"Clears the way for {some((ids[n] for n in freed), 3)}.")
        return " ".join(parts)

    def _why_not(self, item: int, bundle: int) -> str:
        backlog, (outcome, cause) = self._backlog, self._out[bundle]
        cycle = self._cycle(item, bundle)
        subject = f"Its cycle with {cycle}" if cycle else "It"
        if outcome == "too large":
            return (
                f"{subject} costs {backlog.bundle_costs[bundle] / UNIT:g}, and a release holds "
                f"{self._capacity / UNIT:g}. Split it, raise --capacity or add --stretch."
            )
        state, word = backlog.states[cause]
        name, other = self._ids[cause], backlog.network.bundle_of.get(cause)
        if outcome == "blocked":
            fate = f"is marked {word}" if state != "open" else "cannot be planned"
            return f"{subject} needs {name}, which {fate}."
        if other == bundle:
            fate = "which is in the same cycle"
        elif state == "done":
            fate = f"which is marked {word}"
        else:
            fate = "on which at least as much rests"
        return f"{subject} conflicts with {name}, {fate}. Settle that, or add --allow-conflicts."

    def _cycle(self, item: int, bundle: int) -> str:
        members = self._backlog.network.members[bundle]
        if len(members) == 1:
            return ""
        shown = [self._ids[n] for n in members[:4] if n != item][:3]
        return ", ".join(shown) + f" and {len(members) - 4:,} more" * (len(members) > 4)

    def _flag_conflicts(self) -> None:
        for link in self._backlog.conflicts:
            pair, guess = self._backlog.ends(link), link.status == "proposed"
            for a, b in (pair, pair[::-1]):
                if self._backlog.states[a][0] == "open" and self._backlog.states[b][0] != "dropped":
                    verb = "may conflict" if guess else "conflicts"
                    self._flags[a].append(f"{verb} with {self._ids[b]}{' (proposed)' * guess}")

    def _too_early(self, item: int, need: int) -> bool:
        if not (release := self.release(item)) or self._backlog.states[need][0] == "done":
            return False
        return (self.release(need) or release + 1) > release
