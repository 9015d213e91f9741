"""Fine-tuning the encoder with low-rank matrices, for `reqgraph.services.text.adapter`."""

import numpy as np
import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

from reqgraph.services.text.encoder import SIZE

BASE = "sentence-transformers/all-MiniLM-L6-v2"  # the model that the ONNX file was made from
RANK, EPOCHS, BATCH, RATE = 8, 3, 32, 3e-3


class Adapted(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer
        self.down = nn.Parameter(torch.randn(layer.in_features, RANK) * layer.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(RANK, layer.out_features))

    def forward(self, values):
        return self.layer(values) + values @ self.down @ self.up


def fit_adapter(texts, labels, path):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    classes, wanted = np.unique(labels, return_inverse=True)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    model = AutoModel.from_pretrained(BASE, attention_probs_dropout_prob=0.0).requires_grad_(False)
    layers = {}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear) and name.startswith("encoder."):
            model.set_submodule(name, layers.setdefault(name, Adapted(layer)))
    head = nn.Linear(SIZE, len(classes))
    # Texts of like length share a batch, with enough noise to mix the classes.
    order = np.argsort(np.array(list(map(len, texts))) + 25 * torch.rand(len(texts)).numpy())
    batches = np.array_split(order, len(order) // BATCH)
    learned = [p for p in (*model.parameters(), *head.parameters()) if p.requires_grad]
    optimiser = torch.optim.AdamW(learned)
    rate = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, EPOCHS * len(batches), pct_start=0.15, cycle_momentum=False
    )
    weights = torch.tensor(np.bincount(wanted) ** -0.5).float()
    model.train()
    for _ in range(EPOCHS):
        for at in torch.randperm(len(batches)):
            chosen = [texts[place] for place in batches[at]]
            batch = tokenizer(
                chosen, padding=True, truncation=True, max_length=64, return_tensors="pt"
            )
            with torch.autocast("cpu", torch.bfloat16):
                tokens = model(**batch).last_hidden_state
            mask = batch["attention_mask"][..., None]
            logits = head((tokens.float() * mask).sum(1) / mask.sum(1))
            optimiser.zero_grad()
            nn.functional.cross_entropy(
                logits, torch.tensor(wanted[batches[at]]), weights
            ).backward()
            optimiser.step()
            rate.step()
    arrays = {
        f"{name}.{side}": getattr(layer, side)
        for name, layer in layers.items()
        for side in ("down", "up")
    }
    np.savez(path, **{name: array.detach().half().numpy() for name, array in arrays.items()})
