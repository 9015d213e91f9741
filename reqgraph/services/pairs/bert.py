"""The review paper's model: a pair encoder fused with context and structure."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from reqgraph.progress import Progress, silent
from reqgraph.services.pairs.examples import Labelled
from reqgraph.services.pairs.fitted import Fitted, validation
from reqgraph.services.ranking.labels import TRUST
from reqgraph.services.service import Learning
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.bert import BASE, TOKENS, open_base, warm_then_cool
from reqgraph.services.training.descent import Regime, Rows, descend, predict, seeded

# The paper's settings. Its rate is for BERT's width of 768, and is scaled up for a narrower model.
RATE, DECAY, EPOCHS, BATCH = 2e-5, 0.03, 4, 16
FOCUS = 2.0  # the usual exponent of focal loss
HEAD_RATE = 3e-3  # the new layers start from nothing, and a project's links give them few steps
FUSED = 32

Signals = Sequence[Callable[[Array, Array], dict[str, Array]]]


class _Fusion(nn.Module):
    """A row starts with its place in `signals`, so that batching keeps the two together."""

    def __init__(self, body: Any, tokenizer: Any, width: int, classes: int) -> None:
        super().__init__()
        self.body, self.tokenizer, self.signals = body, tokenizer, torch.zeros(0, width)
        self.fuse = nn.Linear(width, FUSED)
        nn.init.zeros_(self.fuse.weight)  # a signal that no training pair has then does nothing
        self.head = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(body.config.hidden_size + FUSED, classes)
        )

    def forward(self, rows: Tensor, mask: Tensor) -> Tensor:
        signals, mask = self.signals.to(rows.device)[rows[:, 0]], mask[:, 1:]
        tokens = rows[:, 1:].masked_fill(~mask, self.body.config.pad_token_id)
        inputs = {"input_ids": tokens, "attention_mask": mask.long()}
        if getattr(self.body.config, "type_vocab_size", 0) > 1:
            ends = (tokens == self.tokenizer.sep_token_id).long()
            inputs["token_type_ids"] = (ends.cumsum(dim=1) - ends).clamp(max=1)
        states = self.body(**inputs).last_hidden_state * mask[:, :, None]
        text = states.sum(dim=1) / mask.sum(dim=1, keepdim=True)
        logits: Tensor = self.head(torch.cat([text, self.fuse(signals).tanh()], dim=1))
        return logits


@seeded()
def fit_bert(
    texts: Sequence[str],
    pairs: Labelled,
    signals: Signals,
    learning: Learning,
    progress: Progress = silent,
    said: Labelled | None = None,
) -> Fitted:
    """The epoch with the best F1 on the validation pairs is kept. `said` are a model's labels,
    which are only trained on."""

    def numbers(rows: Array, columns: Array) -> Tensor:
        found = [values for signal in signals for values in signal(rows, columns).values()]
        return torch.tensor(np.column_stack([np.zeros(len(rows)), *found]), dtype=torch.float32)

    def encoded(rows: Array, columns: Array) -> Rows:
        sides = ([texts[at] for at in side] for side in (rows, columns))
        tokens = tokenizer(
            *sides, truncation=True, max_length=min(TOKENS, tokenizer.model_max_length)
        )
        network.signals = numbers(rows, columns)
        return [[at, *row] for at, row in enumerate(tokens["input_ids"])]

    def chances(rows: Array, columns: Array) -> Array:
        learnt_from = network.signals
        found = predict(network, encoded(rows, columns))
        network.signals = learnt_from
        return found

    train, held = map(pairs.take, validation(pairs))
    trust = None
    if said is not None and len(said.rows):
        size, train = len(train.rows), train.joined(said.without(pairs.ends()))
        trust = np.where(np.arange(len(train.rows)) < size, 1, TRUST)
    classes, epochs = np.unique(train.labels), learning.epochs or EPOCHS
    body, tokenizer = open_base(learning.base or BASE, "AutoModel")
    network = _Fusion(body, tokenizer, numbers(*held[:2]).shape[1], len(classes)).to(body.device)
    new = [*network.fuse.parameters(), *network.head.parameters()]
    groups = [
        {"params": body.parameters(), "lr": RATE * 768 / body.config.hidden_size},
        {"params": new, "lr": HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True)
    focal = learning.loss == "focal"
    regime = Regime(optimizer, epochs, BATCH, 16, not focal, warm_then_cool, FOCUS * focal)
    tried: list[tuple[float, int, Fitted]] = []
    best = {}

    def watch(_: Array) -> None:
        fitted = Fitted(classes, chances, held, chances(*held[:2]))
        tried.append((fitted.threshold()[1], len(tried) + 1, fitted))
        if max(tried) is tried[-1]:
            best.update(deepcopy(network.state_dict()))
        progress("Fine-tuning", len(tried), epochs)

    progress("Fine-tuning", 0, epochs)
    descend(network, encoded(*train[:2]), train.labels.tolist(), regime, watch, trust)
    network.load_state_dict(best)
    _, epoch, fitted = max(tried)
    return fitted._replace(note=f"Epoch {epoch} of {epochs} did best on the validation pairs.")
