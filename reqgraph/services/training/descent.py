"""Training and running a torch network on rows of token numbers."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import gettempdir
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from reqgraph.services.text.vectors import Array
from reqgraph.services.training.models import SEED, Watch

POOL = 8  # batches that are sorted by length together, which saves about half of the padding
Rows = Sequence[Sequence[int]]

# An optimizer loads torch's compiler, which makes this folder although nothing is compiled.
os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", gettempdir())


class Regime(NamedTuple):
    """Batches shrink below `batch` to give an epoch `steps`, or a small table would stay unlearned.

    `rate` maps the share of the training that is done to a factor of the learning rate.
    `focus` is the exponent of focal loss, which makes little of the examples that are learnt.
    """

    optimizer: torch.optim.Optimizer
    epochs: int
    batch: int
    steps: int
    balanced: bool = False
    rate: Callable[[float], float] = lambda done: 1.0
    focus: float = 0.0


@contextmanager
def seeded() -> Iterator[None]:
    """The caller's own random numbers go on as if nothing had happened."""
    with torch.random.fork_rng():
        torch.manual_seed(SEED)
        yield


def descend(
    network: nn.Module,
    rows: Rows,
    labels: Sequence[str],
    regime: Regime,
    watch: Watch | None,
    trust: Array | None = None,
) -> None:
    """The network takes padded tokens and their mask, and scores the sorted classes.

    `trust` weighs each row.
    """
    device = next(network.parameters()).device
    _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    weights = len(labels) / len(sizes) / sizes if regime.balanced else np.ones(len(sizes))
    weight = torch.tensor(weights, dtype=torch.float32, device=device)
    size = max(2, min(regime.batch, len(rows) // regime.steps))
    steps = regime.epochs * -(-len(rows) // size)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        regime.optimizer, lambda step: regime.rate((step + 0.5) / steps)
    )
    for _ in range(regime.epochs):
        network.train()
        chances = np.zeros((len(rows), len(sizes)))
        for batch in _shuffled(rows, size):
            logits = _logits(network, [rows[at] for at in batch])
            wanted = torch.tensor(numbers[batch], device=device)
            # The built-in mean divides by the batch's weights, which undoes them in a small batch.
            loss = nn.functional.cross_entropy(logits, wanted, weight, reduction="none")
            if regime.focus:
                loss = loss * (1 - logits.softmax(dim=1)[range(len(batch)), wanted]) ** regime.focus
            if trust is not None:
                loss = loss * loss.new_tensor(trust[batch])
            regime.optimizer.zero_grad()
            torch.autograd.backward(loss.mean())
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            regime.optimizer.step()
            schedule.step()
            chances[batch] = logits.softmax(dim=1).numpy(force=True)
        if watch:
            watch(chances)


@torch.no_grad()
def predict(network: nn.Module, rows: Rows) -> Array:
    network.eval()
    order = np.argsort([len(row) for row in rows])
    batches = (order[at : at + 32] for at in range(0, len(rows), 32))
    logits = torch.cat([_logits(network, [rows[at] for at in batch]) for batch in batches])
    return logits.softmax(dim=1).numpy(force=True)[np.argsort(order)]


def _shuffled(rows: Rows, size: int) -> list[list[int]]:
    batches = []
    for pool in torch.split(torch.randperm(len(rows)), POOL * size):
        order = sorted(pool.tolist(), key=lambda at: len(rows[at]))
        batches += [order[at : at + size] for at in range(0, len(order), size)]
    return [batches[at] for at in torch.randperm(len(batches))]


def _logits(network: nn.Module, rows: Rows) -> Tensor:
    device = next(network.parameters()).device
    tokens = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    mask = torch.arange(tokens.shape[1]) < torch.tensor([[len(row)] for row in rows])
    logits: Tensor = network(tokens.to(device), mask.to(device))
    return logits
