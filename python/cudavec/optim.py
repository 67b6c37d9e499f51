"""Optimisers, which change nested parameters in place. Their arguments are those of torch.optim."""

from __future__ import annotations

from typing import Any

from . import _dtypes, _tree
from ._array import Array
from ._binding import C

__all__ = ["SGD", "AdamW"]


class _Optimizer:
    """`lr` and `steps` are 0-d arrays, so a compiled step follows what is written to `lr`. `state`
    holds all its arrays, to save and restore."""

    def __init__(self, parameters: Any, lr: float, kinds: tuple[str, ...]) -> None:
        self._parameters, self._structure = _tree.flatten(parameters)
        if not self._parameters:
            raise TypeError("parameters must be a cudavec array, or hold some")
        device = self._parameters[0].device
        self.lr: Array = C.full((), lr, _dtypes.float64, None, device)
        self.steps: Array = C.zeros((), _dtypes.int64, None, device)
        self.state: dict[str, Any] = {"lr": self.lr, "steps": self.steps}
        self._lists = [self._parameters]
        for kind in kinds:
            zeros = [
                C.zeros_like(x, C.promote_types(x.dtype, _dtypes.float32)) for x in self._parameters
            ]
            self._lists.append(zeros)
            self.state[kind] = _tree.unflatten(self._structure, zeros, arrays_only=True)
        C.eval(_tree.flatten(self.state)[0])

    def _gradients(self, gradients: Any) -> list[Array]:
        return _tree.along(self._structure, gradients, "the gradients")


class SGD(_Optimizer):
    """Stochastic gradient descent. Unless `max_grad_norm` is 0, gradients are clipped to it."""

    def __init__(
        self,
        parameters: Any,
        lr: float = 1e-3,
        *,
        momentum: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        max_grad_norm: float = 0,
    ) -> None:
        super().__init__(parameters, lr, ("velocities",) if momentum else ())
        self._options = momentum, weight_decay, nesterov, max_grad_norm

    def step(self, gradients: Any) -> None:
        lists = self._parameters, self._lists[-1], self._gradients(gradients)
        C.sgd_step(*lists, self.steps, self.lr, *self._options)


class AdamW(_Optimizer):
    """Adam with decoupled weight decay. Gradients are clipped to any `max_grad_norm` but 0."""

    def __init__(
        self,
        parameters: Any,
        lr: float = 1e-3,
        *,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
        max_grad_norm: float = 0,
    ) -> None:
        super().__init__(parameters, lr, ("means", "squares"))
        self._options = *betas, eps, weight_decay, max_grad_norm

    def step(self, gradients: Any) -> None:
        C.adamw_step(*self._lists, self._gradients(gradients), self.steps, self.lr, *self._options)
