"""Training the network that `reqgraph.services.reviews.spans` runs."""

import re

import torch
from torch import nn

from reqgraph.services.text.encoder import SIZE

HIDDEN, LONGEST, BATCH, EPOCHS = 96, 5, 24, 12


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.word = nn.Linear(SIZE, HIDDEN)
        self.context = nn.Linear(3 * HIDDEN, 3 * HIDDEN)
        self.length = nn.Parameter(torch.zeros(LONGEST, HIDDEN))
        self.score = nn.Linear(HIDDEN, 1)
        self.score.bias.data -= 4  # few spans are features
        self.drop = nn.Dropout(0.3)

    def forward(self, words, present):
        hidden = self.drop(torch.relu(self.word(self.drop(words)))) * present[..., None]
        padded = nn.functional.pad(hidden, (0, 0, 1, 1))
        around = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)
        first, last, inner = self.context(around).split(HIDDEN, -1)
        spans, total = [], 0
        for more in range(LONGEST):
            total = total + inner.roll(-more, 1)
            spans.append(first + last.roll(-more, 1) + total / (more + 1) + self.length[more])
        return self.score(torch.relu(torch.stack(spans, 2)))[..., 0]


def fit_spans(examples):
    """`examples` are pairs of a text's `Tokens` and the features that it names."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    ordered = sorted((pair for pair in examples if pair[0].words), key=lambda p: len(p[0].words))
    batches = [_batch(ordered[at : at + BATCH]) for at in range(0, len(ordered), BATCH)]
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, EPOCHS * len(batches))
    for _ in range(EPOCHS):
        for at in torch.randperm(len(batches)):
            words, present, possible, wanted = batches[at]
            logits = network(words, present)[possible]
            loss = nn.functional.binary_cross_entropy_with_logits(
                logits, wanted[possible], reduction="sum"
            )
            optimiser.zero_grad()
            (loss / BATCH).backward()
            optimiser.step()
            rate.step()
    arrays = {"length": network.length}
    for name in ("word", "context", "score"):
        layer = getattr(network, name)
        arrays |= {name: layer.weight.T.squeeze(), f"{name}_bias": layer.bias}
    return {name: array.detach().numpy() for name, array in arrays.items()}


def _batch(examples):
    rows = [torch.tensor(t.vectors[[first for first, _, _ in t.words]]) for t, _ in examples]
    words = nn.utils.rnn.pad_sequence(rows, batch_first=True)
    sizes, places = torch.tensor(list(map(len, rows))), torch.arange(words.shape[1])
    wanted = torch.zeros(*words.shape[:2], LONGEST)
    for row, (tokens, features) in enumerate(examples):
        starts, ends = ({word[side]: at for at, word in enumerate(tokens.words)} for side in (1, 2))
        for feature in features:
            for match in re.finditer(re.escape(feature), tokens.text, re.IGNORECASE):
                start, end = starts.get(match.start()), ends.get(match.end())
                if start is not None and end is not None and end - start < LONGEST:
                    wanted[row, start, end - start] = 1
    possible = places[:, None] + torch.arange(LONGEST) < sizes[:, None, None]
    return words, places < sizes[:, None], possible, wanted
