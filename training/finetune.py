"""Fine-tunes one encoder on every task at once."""

import random
import re
from collections.abc import Callable, Iterator, Sequence

import torch
from corpus import Row
from network import WIDTH, Network
from torch import Tensor, nn
from torch.nn import functional

from segue.detectors.heads import Array
from segue.detectors.local import LABELS
from segue.models.encoder import MAX_TOKENS

EPOCHS = 4
# The share of each origin's rows that an epoch reads, in rotation.
SHARES = {
    "written": 1.0,
    "composed": 0.5,
    "follow_up": 0.3,
    "confirmation": 0.2,
    "project_intent": 0.3,
    "project_domain": 0.4,
}
PACKS_A_STEP = 6
ENCODER_RATE = 1.5e-4
LAYER_DECAY = 0.85
HEAD_RATE = 1e-3
SMOOTHING = 0.04
# Unit vectors have small coordinates, which a head at this learning rate could not amplify in time.
GAIN = 12.0
HIDDEN = 128
IMPLIED_WEIGHT = 0.2
TASK_WEIGHTS = {
    "complexity": 0.6,
    "foreign": 0.3,
    "sets_domain": 0.5,
    "sets_intent": 0.5,
    "sets_complexity": 0.5,
}

Pack = list[tuple[int, list[int]]]


class Heads(nn.Module):
    def __init__(self, linear: dict[str, Array]) -> None:
        super().__init__()
        self.hidden = nn.Linear(len(linear["follow_up.dense"]), HIDDEN)
        self.outputs = nn.ModuleDict(
            {task: nn.Linear(HIDDEN if task == "follow_up" else WIDTH, len(LABELS[task])) for task in LABELS}
        )
        # Random heads would scramble the encoder in the first steps, so they start from the linear ones.
        for task, output in self.outputs.items():
            if task != "follow_up":
                start = {"weight": linear[f"{task}.dense"].T / GAIN, "bias": linear[f"{task}.bias"]}
                output.load_state_dict({name: torch.tensor(array) for name, array in start.items()})

    def forward(self, task: str, vectors: Tensor, extras: Sequence[Array]) -> Tensor:
        inputs = functional.dropout(GAIN * vectors, 0.1, self.training)
        if task == "follow_up":
            inputs = self.hidden(
                torch.cat([inputs, torch.stack([torch.tensor(each) for each in extras])], 1)
            ).relu()
        return self.outputs[task](inputs)

    def arrays(self) -> dict[str, Array]:
        """In the form that the run-time model reads, with the gain folded in."""
        arrays = {}
        for task, output in self.outputs.items():
            arrays[f"{task}.tuned"] = output.weight.T * (1 if task == "follow_up" else GAIN)
            arrays[f"{task}.tuned_bias"] = output.bias
        hidden = self.hidden.weight.T
        arrays["follow_up.hidden"] = torch.cat([GAIN * hidden[:WIDTH], hidden[WIDTH:]])
        arrays["follow_up.hidden_bias"] = self.hidden.bias
        return {name: tensor.detach().numpy() for name, tensor in arrays.items()}


def finetune(
    rows: Sequence[Row],
    extras: Sequence[Array],
    linear: dict[str, Array],
    token_ids: Callable[[str], list[int]],
    seed: int,
) -> tuple[Network, Heads]:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    network, heads = Network().train(), Heads(linear).train()
    network.layers[0].requires_grad_(False)  # It would barely move, and costs a ninth of the time.
    packs = list(_packs((at, token_ids(_roughen(rows[at].text, chance))) for at in _order(rows, chance)))
    steps = [packs[at : at + PACKS_A_STEP] for at in range(0, len(packs), PACKS_A_STEP)]
    groups = [
        {"params": layer.parameters(), "lr": ENCODER_RATE * LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(network.layers[1:]))
    ]
    optimiser = torch.optim.AdamW([*groups, {"params": heads.parameters(), "lr": HEAD_RATE}], fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * len(steps)), 1 - step / len(steps))
    )
    recent = 0.0
    for number, step in enumerate(steps, start=1):
        vectors = network.embed([[ids for _, ids in pack] for pack in step])
        chosen = [at for pack in step for at, _ in pack]
        loss = _loss(heads, vectors, [rows[at] for at in chosen], [extras[at] for at in chosen])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_([*network.parameters(), *heads.parameters()], 1.0)
        optimiser.step()
        schedule.step()
        recent += loss.item() / 50
        if number % 50 == 0:
            print(f"step {number} of {len(steps)}: loss {recent:.3f}", flush=True)
            recent = 0.0
    return network.eval(), heads.eval()


def _loss(heads: Heads, vectors: Tensor, rows: Sequence[Row], extras: Sequence[Array]) -> Tensor:
    total = torch.zeros(())
    for task, labels in LABELS.items():
        if chosen := [at for at, row in enumerate(rows) if task in row.labels or task in row.implied]:
            logits = heads(task, vectors[chosen], [extras[at] for at in chosen])
            truth = torch.tensor([labels.index((rows[at].implied | rows[at].labels)[task]) for at in chosen])
            weights = torch.tensor([1 if task in rows[at].labels else IMPLIED_WEIGHT for at in chosen])
            losses = functional.cross_entropy(logits, truth, reduction="none", label_smoothing=SMOOTHING)
            total = total + TASK_WEIGHTS.get(task, 1) * (weights * losses).sum()
    return total / len(rows)


def _order(rows: Sequence[Row], chance: random.Random) -> Iterator[int]:
    pools = {origin: [at for at, row in enumerate(rows) if row.origin == origin] for origin in SHARES}
    for pool in pools.values():
        chance.shuffle(pool)
    for epoch in range(EPOCHS):
        chosen = []
        for origin, pool in pools.items():
            size = int(SHARES[origin] * len(pool))
            chosen += [pool[at % len(pool)] for at in range(epoch * size, (epoch + 1) * size)]
        chance.shuffle(chosen)
        yield from chosen


def _packs(texts: Iterator[tuple[int, list[int]]]) -> Iterator[Pack]:
    """First fit over a few open packs, which wastes little and keeps the order nearly random."""
    open_packs: list[Pack] = []
    for at, ids in texts:
        room = (pack for pack in open_packs if sum(len(each) for _, each in pack) + len(ids) <= MAX_TOKENS)
        if (pack := next(room, None)) is None:
            open_packs.append(pack := [])
        pack.append((at, ids))
        if len(open_packs) > 8:
            yield open_packs.pop(0)
    yield from open_packs


def _roughen(text: str, chance: random.Random) -> str:
    """Type it as a hurried person might, so that no head leans on punctuation or on exact spelling."""
    if chance.random() < 0.25:
        text = text.rstrip(".!") if text.endswith((".", "!")) else text + "." * text[-1].isalnum()
    if chance.random() < 0.12:
        text = re.sub(r"[,'’]", "", text)
    long_words = list(re.finditer(r"[a-z]{5,}", text))
    if long_words and chance.random() < 0.12:
        word = chance.choice(long_words)
        at = chance.randrange(word.start() + 1, word.end() - 1)
        text = text[:at] + chance.choice([text[at + 1], text[at + 1] + text[at]]) + text[at + 2 :]
    return text
