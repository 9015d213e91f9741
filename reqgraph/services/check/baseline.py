"""Which findings a baseline already has."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from reqgraph.services.check.findings import Finding, Known

# Text goes before key: after a renumbering, the new row has the key that an old finding had.
LIKENESSES: tuple[Callable[[Known], Hashable], ...] = (
    lambda known: known,
    lambda known: (known.rule, known.digest or known.about),
    lambda known: (known.rule, known.about),
)


def compared(
    findings: Sequence[Finding], baseline: Sequence[Known]
) -> tuple[list[Finding], list[Known]]:
    """The findings, marked as new or not, and what is fixed. An entry excuses one finding."""
    new, left = dict(enumerate(findings)), list(baseline)
    for likeness in LIKENESSES:
        waiting = defaultdict(list)
        for known in left:
            waiting[likeness(known)].append(known)
        for at, finding in list(new.items()):
            if alike := waiting.get(likeness(finding.fingerprint)):
                alike.pop()
                del new[at]
        left = [known for alike in waiting.values() for known in alike]
    return [f if at in new else f._replace(new=False) for at, f in enumerate(findings)], sorted(
        left
    )
