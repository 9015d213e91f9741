"""Ordering the queue anew as decisions come in.

The scores stay in memory. Storing them would hold up every decision on a large project.
"""

from collections.abc import Iterable
from contextlib import suppress
from threading import Event, Thread

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.store import Graph
from reqgraph.project.analysis import RANK, Ranking, runs_of
from reqgraph.project.views.records import LinkRecord
from reqgraph.services.service import SERVICES
from reqgraph.web.jobs import OPEN, Call, Jobs

PAUSE = 1.0  # seconds between runs at least, so that quick decisions share one
REST = 2  # times as long as a run took, before the next


class Reranking:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._due, self._closed = jobs, dict[str, None](), Event()
        self._rankings: dict[str, Ranking] = {}
        self._merged = Ranking(0, {}, 0)
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def note(self, decided: Iterable[object]) -> None:
        relations = {link.relation for link in decided if isinstance(link, LinkRecord)}
        for name, service in SERVICES.items():
            if RANK in service.methods and relations.intersection(service.proposes):
                self._due[name] = None

    def current(self, graph: Graph) -> Ranking:
        """An analysis has taken in every decision before it, so it ends a ranking."""
        merged = self._merged
        return merged if merged.runs == runs_of(graph) else Ranking(0, {}, 0)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _work(self) -> None:
        while not self._closed.wait(PAUSE):
            if self._due and not any(job.state in OPEN for job in self._jobs.all()):
                del self._due[name := next(iter(self._due.copy()))]
                with suppress(ReqgraphError, OSError):  # the stored order then stands
                    self._closed.wait(REST * self._rank(name) - PAUSE)

    def _rank(self, name: str) -> float:
        """Gives the seconds that it took."""
        job = self._jobs.start("ranking", None, {}, Call("rank_again", [name], writes=False))
        while job.state in OPEN and not self._closed.wait(0.1):
            pass
        if job.state == "cancelled":
            self._due[name] = None
        if job.state == "done":
            found = Ranking(**orjson.loads(self._jobs.output(job.id).read_bytes()))
            self._rankings[name] = found
            valid = [ranking for ranking in self._rankings.values() if ranking.runs == found.runs]
            scores = {key: score for ranking in valid for key, score in ranking.scores.items()}
            self._merged = Ranking(found.runs, scores, sum(ranking.new for ranking in valid))
        return job.seconds


def rescored(ranking: Ranking, links: Iterable[Link]) -> list[Link]:
    return [link._replace(score=ranking.scores.get(link.id, link.score)) for link in links]
