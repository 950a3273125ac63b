"""The training loop: seeded by step, so that a resumed run sees the same batches."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from edge.arrays import Floats

_CHECKPOINT_EVERY_S = 30
# Muon needs fewer steps than AdamW, but orthogonalising a larger matrix costs more than a step.
_MUON_MAX_WEIGHTS = 350_000


class Task(Protocol):
    def batch(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        """The network's input, then the targets."""

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        """Named terms, which are summed."""


def fast_floats() -> torch.autocast:
    """bfloat16, where the processor has it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def _as_matrix(weight: Tensor) -> Tensor:
    """A channels-last kernel as a matrix over the same memory."""
    return weight.permute(0, 2, 3, 1).reshape(len(weight), -1)


def train(network: nn.Module, task: Task, checkpoint: Path, *, steps: int, rate: float, seed: int) -> None:
    """Train to `steps`, going on from the checkpoint if there is one."""
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    kernels = [
        layer.weight
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.bias is None and layer.weight.numel() <= _MUON_MAX_WEIGHTS
    ]
    matrices = [_as_matrix(kernel.data) for kernel in kernels]
    others = [weight for weight in network.parameters() if not any(weight is kernel for kernel in kernels)]
    optimizers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    ]
    if matrices:
        optimizers.append(
            torch.optim.Muon(matrices, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw")
        )
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        for optimizer, state in zip(optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        first = saved["step"]
    totals: Counter[str] = Counter()
    since, since_step = time.monotonic(), first
    for step in range(first, steps):
        for optimizer, share in zip(optimizers, (0.3, 1), strict=False):
            optimizer.param_groups[0]["lr"] = (
                share * rate * min((step + 1) / 60, 1, (steps - step) / (0.7 * steps))
            )
        images, *targets = (
            torch.from_numpy(array) for array in task.batch(np.random.default_rng([seed, step]))
        )
        with fast_floats():
            outputs = network(images)
        terms = task.loss(tuple(output.float() for output in outputs), targets)
        network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()  # type: ignore[no-untyped-call]
        for matrix, kernel in zip(matrices, kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        for optimizer in optimizers:
            optimizer.step()
        totals.update({name: term.item() for name, term in terms.items()})
        elapsed, done = time.monotonic() - since, step + 1
        if elapsed > _CHECKPOINT_EVERY_S or done == steps:
            count = done - since_step
            means = " ".join(f"{name} {total / count:.4f}" for name, total in totals.items())
            print(f"step {done}/{steps} {elapsed / count * 1000:.0f} ms/step {means}", flush=True)
            states = [optimizer.state_dict() for optimizer in optimizers]
            partial = checkpoint.with_suffix(".partial")
            torch.save({"network": network.state_dict(), "optimizers": states, "step": done}, partial)
            partial.replace(checkpoint)
            totals.clear()
            since, since_step = time.monotonic(), done
