"""A BERT-family encoder with a softmax layer, fine-tuned through transformers."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from reqgraph.errors import MissingModelError
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.descent import Regime, Rows, descend, predict, seeded
from reqgraph.services.training.models import Settings, Watch

BASE = "distilbert/distilbert-base-uncased"  # half of BERT's layers: most users will wait on a CPU
TOKENS = 256
EPOCHS = 8  # after the usual 3, held-out loss is still falling on a table of 1,000 rows
RATE = 5e-5  # usual for BERT's width of 768, and scaled up for a narrower model
HEAD_RATE = 1e-3  # the new layer starts from noise, and a small table gives it few steps
WARM_UP = 0.1


class _Logits(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        padded = tokens.masked_fill(~mask, self.model.config.pad_token_id)
        logits: Tensor = self.model(input_ids=padded, attention_mask=mask.long()).logits
        return logits


class Bert:
    def __init__(self, name: str, settings: Settings) -> None:
        self._settings = settings
        if not find_spec("transformers"):  # fail before any work
            raise ImportError("No module named 'transformers'")

    @seeded()
    def fit(self, texts: Sequence[str], labels: Sequence[str], watch: Watch | None = None) -> None:
        self._open(self._settings.base or BASE, tuple(sorted(set(labels))))
        body = self._model.base_model
        head = [p for part in self._model.children() if part is not body for p in part.parameters()]
        rate = RATE * 768 / self._model.config.hidden_size
        optimizer = torch.optim.AdamW(
            [{"params": body.parameters(), "lr": rate}, {"params": head, "lr": HEAD_RATE}],
            fused=True,
        )
        epochs = self._settings.epochs or EPOCHS
        regime = Regime(optimizer, epochs, batch=16, steps=16, balanced=True, rate=warm_then_cool)
        descend(_Logits(self._model), self._rows(texts), labels, regime, watch)

    def chances(self, texts: Sequence[str]) -> Array:
        return predict(_Logits(self._model), self._rows(texts))

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def load(self, folder: Path, classes: tuple[str, ...]) -> None:
        self._open(str(folder), classes)

    def _open(self, base: str, classes: tuple[str, ...]) -> None:
        self.classes = classes
        self._model, self._tokenizer = open_base(
            base,
            "AutoModelForSequenceClassification",
            id2label=dict(enumerate(classes)),
            label2id={name: number for number, name in enumerate(classes)},
            ignore_mismatched_sizes=True,
        )

    def _rows(self, texts: Sequence[str]) -> Rows:
        longest = min(TOKENS, self._tokenizer.model_max_length)
        rows: Rows = self._tokenizer(list(texts), truncation=True, max_length=longest)["input_ids"]
        return rows


def open_base(base: str, kind: str, **head: Any) -> tuple[Any, Any]:
    """A model and its tokenizer. Only safetensors are read, and none of its code is run."""
    for switch in ("HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION"):
        os.environ.setdefault(switch, "1")
    import huggingface_hub
    import transformers

    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity(transformers.logging.CRITICAL)
    try:
        model = getattr(transformers, kind).from_pretrained(
            base, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, **head
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, trust_remote_code=False)
        if model.config.pad_token_id is None:
            raise ValueError("it has no padding token.")
        # With no tokenizer in a folder, transformers makes one that knows no words.
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer.")
    except Exception as error:  # of the hub's HTTP library, of safetensors, of transformers
        raise MissingModelError(
            f"The base model {base} cannot be had: {str(error).partition(chr(10))[0]}\n"
            "Give --base the name of a BERT-family model on Hugging Face, or a folder with "
            "its config.json, tokenizer and model.safetensors."
        ) from error
    return model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu"), tokenizer


def warm_then_cool(done: float) -> float:
    return max(0, min(done / WARM_UP, (1 - done) / (1 - WARM_UP)))
