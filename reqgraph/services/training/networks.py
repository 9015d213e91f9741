"""The EARS paper's CNN and LSTM. Where it gives no setting, Keras' default stands."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from reqgraph.services.text.vectors import Array
from reqgraph.services.training.descent import Regime, Rows, descend, predict, seeded
from reqgraph.services.training.lexicon import fit_lexicon, load_lexicon
from reqgraph.services.training.models import Settings, Watch

LENGTH = 200
EPOCHS = 8
DROPOUT = 0.1
STEPS = 80  # with the 24 of full batches, the CNN fits only 72% of 775 training rows


class Cnn(nn.Module):
    LEMMAS = 10_000

    def __init__(self, lemmas: int, classes: int) -> None:
        super().__init__()
        self.embedding = _embedding(lemmas, 100)
        self.first = nn.Conv1d(100, 128, 5, padding="same")
        self.second = nn.Conv1d(128, 64, 3, padding="same")
        self.head = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(64, classes))

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Padding is zero after each layer, so a longer neighbour changes nothing."""
        pool, real = nn.MaxPool1d(2, ceil_mode=True), mask[:, None].float()
        found = pool(self.first(self.embedding(tokens).transpose(1, 2)).relu() * real)
        logits: Tensor = self.head((self.second(found).relu() * pool(real)).amax(dim=2))
        return logits


class Lstm(nn.Module):
    LEMMAS = 1_500

    def __init__(self, lemmas: int, classes: int) -> None:
        super().__init__()
        self.embedding = _embedding(lemmas, 300)
        self.lstm = nn.LSTM(300, 64, batch_first=True)
        # Keras opens the forget gate at the start; half shut, it loses a text's first words.
        nn.init.ones_(self.lstm.get_parameter("bias_ih_l0")[64:128])
        self.head = nn.Sequential(
            nn.Linear(64, 64), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(64, classes)
        )

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        states, _ = self.lstm(self.embedding(tokens))
        logits: Tensor = self.head(states[torch.arange(len(tokens)), mask.sum(dim=1) - 1])
        return logits


class Network:
    def __init__(self, name: str, settings: Settings) -> None:
        self._kind, self._settings = Cnn if name == "cnn" else Lstm, settings

    @seeded()
    def fit(self, texts: Sequence[str], labels: Sequence[str], watch: Watch | None = None) -> None:
        self.classes = tuple(sorted(set(labels)))
        self._lexicon = fit_lexicon(texts, self._kind.LEMMAS, self._settings.keep_stop_words)
        self._network = self._kind(len(self._lexicon.lemmas), len(self.classes))
        optimizer = torch.optim.Adam(self._network.parameters(), fused=True)
        regime = Regime(optimizer, self._settings.epochs or EPOCHS, batch=32, steps=STEPS)
        descend(self._network, self._rows(texts), labels, regime, watch)

    def chances(self, texts: Sequence[str]) -> Array:
        return predict(self._network, self._rows(texts))

    def save(self, folder: Path) -> None:
        self._lexicon.save(folder)
        (folder / "model.safetensors").write_bytes(save(self._network.state_dict()))

    def load(self, folder: Path, classes: tuple[str, ...]) -> None:
        self.classes, self._lexicon = classes, load_lexicon(folder)
        self._network = self._kind(len(self._lexicon.lemmas), len(classes))
        self._network.load_state_dict(load_file(folder / "model.safetensors"))

    def _rows(self, texts: Sequence[str]) -> Rows:
        numbers = {lemma: number for number, lemma in enumerate(self._lexicon.lemmas)}
        return [
            [numbers[lemma] for lemma in lemmas if lemma in numbers][:LENGTH] or [0]
            for lemmas in self._lexicon.read(texts)
        ]


def _embedding(lemmas: int, size: int) -> nn.Embedding:
    weights = torch.empty(lemmas, size).uniform_(-0.05, 0.05)
    weights[0] = 0
    return nn.Embedding(lemmas, size, padding_idx=0, _weight=weights)
