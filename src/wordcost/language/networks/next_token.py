"""Running a causal model, and reducing each prefix's distribution over the next token to a few numbers."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch

from wordcost.core.errors import UnavailableError
from wordcost.language.networks.layers import blocks_of, is_norm, state_of, watching
from wordcost.language.networks.packing import prefix_tree
from wordcost.language.networks.pretrained import best_device
from wordcost.language.networks.windows import Readout

log = logging.getLogger("wordcost")
# These attend to just what a mask allows, and their logits are a plain projection. Others are read in padded rows.
_PACKABLE = ("gpt2", "gpt_neox", "llama")
# Enough rows for the projection to run at full speed; then few enough for the sums to stay in the processor's cache.
_PROJECTED_ROWS, _SUMMED_ROWS = 512, 16
# Fewer rows are projected at once where they would hold more logits than this: 128 MB.
_MOST_LOGITS = 2**25
_PROBES = [[1, 2, 3], [1, 2, 4]]
_TANH_GELUS = ("NewGELUActivation", "FastGELUActivation")


class NextToken:
    """A model on the GPU if there is one, checked to read from left to right."""

    def __init__(self, name: str, model: Any) -> None:
        self.device = best_device()
        self.name, self.model = name, model.to(self.device).eval()
        self._head = model.get_output_embeddings()
        for module in list(model.modules()):
            for key, child in module.named_children():
                # The same function, in one pass over memory in place of eight.
                if type(child).__name__ in _TANH_GELUS:
                    setattr(module, key, torch.nn.GELU(approximate="tanh"))
        logits = self._probe()
        if not _close(logits[:2], logits[3:5]):
            raise UnavailableError(f"{name} sees the words that follow.", remedy="Use a causal model, such as GPT-2.")
        if self.device.type == "cpu" and torch.backends.mps.is_available():
            self._try_device(torch.device("mps"), logits)
        self.size = logits.shape[-1]
        self.packs = model.config.model_type in _PACKABLE and self._agrees(self._packed, self._head, logits)
        self._states: Callable[..., Any] = self._padded
        self._project: Callable[[Any], Any] = lambda logits: logits
        if self.packs:
            self._states, self._project = self._packed, self._head
        elif self._head is not None and self._agrees(self._before_head, self._through_head, logits):
            self._states, self._project = self._before_head, self._through_head

    @torch.inference_mode()
    def _probe(self) -> Any:
        return self._padded(_PROBES)[0].cpu()

    def _try_device(self, device: Any, expected: Any) -> None:
        """Apple's GPU lacks some operations, and may lack the memory. The model stays there only if it runs right."""
        try:
            self.device = device
            self.model.to(device)
            if _close(self._probe(), expected):
                return
        except (RuntimeError, TypeError):
            pass
        log.info("This model does not run on the GPU, so the processor is used.")
        self.device = torch.device("cpu")
        self.model.to(self.device)

    @torch.inference_mode()
    def _agrees(self, read: Callable[..., Any], project: Callable[[Any], Any], expected: Any) -> bool:
        """Whether a shorter way gives the model's own logits, in this version of the library."""
        try:
            states, paths = read(_PROBES)
            return _close(project(states)[[node for path in paths for node in path]].cpu(), expected)
        except (ValueError, RuntimeError, TypeError, IndexError):
            return False

    @torch.inference_mode()
    def read(self, inputs: Sequence[list[int]], sets: np.ndarray, readout: Readout) -> list[np.ndarray]:
        """For each input, a row for each prefix, in nats.

        The columns are Shannon's entropy and Rényi's; then log P(the next token) and log P(each of the two `sets` of
        tokens), plainly, at each of the readout's temperatures, and from each of its layers.
        """
        with watching(blocks_of(self.model, self.name, readout.layers) if readout.layers else []) as calls:
            states, paths = self._states(inputs)
        nodes = self._tensor([node for path in paths for node in path])
        following = self._tensor([token for tokens in inputs if tokens for token in [*tokens[1:], 0]])
        members = torch.as_tensor(sets, dtype=torch.float32, device=self.device)
        parts = [self._summaries(states, nodes, following, members, readout)]
        for call in calls:
            inner = self._last_norm(state_of(call.returned)).flatten(0, 1)
            parts.append(self._summaries(inner, nodes, following, members, Readout())[:, 2:])
        return np.split(np.hstack(parts), np.cumsum([len(path) for path in paths])[:-1])

    def _summaries(self, states: Any, nodes: Any, following: Any, members: Any, readout: Readout) -> np.ndarray:
        chosen, summaries = torch.empty(len(nodes), device=self.device), []
        step = max(1, min(_PROJECTED_ROWS, _MOST_LOGITS // self.size))
        for first in range(0, len(states), step):
            logits = self._project(states[first : first + step])
            here = (nodes >= first) & (nodes < first + step)
            chosen[here] = logits[nodes[here] - first, following[here]]
            at_once = _SUMMED_ROWS if self.device.type == "cpu" else _PROJECTED_ROWS
            summaries += [_summary(rows, members, readout) for rows in logits.split(at_once)]
        rows = torch.cat(summaries)[nodes].cpu().double().numpy()
        rows[:, 2::3] = chosen.cpu().double().numpy()[:, None] / np.array([1, *readout.temperatures]) - rows[:, 2::3]
        return np.asarray(rows)

    @cached_property
    def _last_norm(self) -> Any:
        """The norm that turns the last layer's state into what is projected onto the vocabulary."""
        depth = self.model.config.get_text_config().num_hidden_layers
        with watching([*blocks_of(self.model, self.name, [depth]), *filter(is_norm, self.model.modules())]) as calls:
            states = self._states(_PROBES)[0]
        block = next(call for call in calls if not is_norm(call.module))
        norm = calls[-1].module if is_norm(calls[-1].module) else torch.nn.Identity()
        normed = norm(state_of(block.returned)).flatten(0, 1)
        if normed.shape != states.shape or not _close(normed, states):
            cause = f"The inner layers of {self.name} cannot be read as its last one is."
            raise UnavailableError(cause, remedy="Leave the layers out, or use a model such as GPT-2.")
        return norm

    @torch.inference_mode()
    def after(self, inputs: Sequence[list[int]]) -> np.ndarray:
        """The log probability of every token, after each input."""
        states, paths = self._states(inputs)
        return np.asarray(self._project(states[[path[-1] for path in paths]]).cpu().double().log_softmax(dim=1))

    def _tensor(self, values: Any) -> Any:
        return torch.as_tensor(values, dtype=torch.long, device=self.device)

    def _padded(self, inputs: Sequence[list[int]]) -> tuple[Any, list[list[int]]]:
        """Logits, and each input's rows. Padding on the right cannot reach a causal model's earlier positions."""
        width = max(map(len, inputs))
        ids = self._tensor([tokens + [0] * (width - len(tokens)) for tokens in inputs])
        logits = self.model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits
        return logits.flatten(0, 1), [list(range(i * width, i * width + len(one))) for i, one in enumerate(inputs)]

    def _before_head(self, inputs: Sequence[list[int]]) -> tuple[Any, list[list[int]]]:
        """What the last layer would project, and each input's rows. That layer is given one row only."""
        states = []

        def keep(_: Any, arguments: tuple[Any, ...]) -> Any:
            states.append(arguments[0])
            return arguments[0][:1, :1]

        with self._head.register_forward_pre_hook(keep):
            _, paths = self._padded(inputs)
        return states[0].flatten(0, 1), paths

    def _through_head(self, states: Any) -> Any:
        """Logits, with whatever the model does to them after its last layer, such as capping or scaling."""
        with self._head.register_forward_pre_hook(lambda *_: states[None]):
            return self._padded([[0]])[0]

    def _packed(self, inputs: Sequence[list[int]]) -> tuple[Any, list[list[int]]]:
        """The last hidden states, and each input's rows."""
        tree = prefix_tree(inputs)
        layout = {}
        if len(inputs) > 1:
            hidden = torch.as_tensor(~tree.visible, device=self.device)[None, None]
            layout = {
                "attention_mask": hidden * torch.finfo(torch.float32).min,
                "position_ids": self._tensor(tree.depths)[None],
            }
        output = self.model.base_model(input_ids=self._tensor([tree.tokens]), use_cache=False, **layout)
        return output.last_hidden_state[0], tree.paths


def _close(logits: Any, expected: Any) -> bool:
    return bool(torch.allclose(logits, expected, atol=1e-3, rtol=1e-5))


def _summary(logits: Any, members: Any, readout: Readout) -> Any:
    """The two entropies; then at each temperature, from 1, the log of the normaliser and each set's log probability."""
    top, renyi = logits.amax(dim=1, keepdim=True), readout.renyi
    # The floor keeps a forbidden token's -inf, and slow denormal numbers, out of the sums.
    shifted = logits - top
    floored = shifted.clamp(min=-80)
    weights = floored.exp()
    total = weights.sum(dim=1, keepdim=True)
    in_sets = (weights @ members / total).log()
    shannon = total.log() - weights.mul_(floored).sum(dim=1, keepdim=True) / total
    other = shannon
    if renyi is not None and abs(renyi - 1) > 1e-6:
        # The difference below magnifies rounding as the order nears 1.
        exact = (shifted.cpu() if shifted.device.type == "mps" else shifted).double()  # Apple's GPU has no doubles.
        other = ((renyi * exact).logsumexp(1, True) - renyi * exact.logsumexp(1, True)).float() / (1 - renyi)
        other = other.to(logits.device)
    columns = [shannon, other, top + total.log(), in_sets]
    for temperature in readout.temperatures:
        torch.div(shifted, temperature, out=weights).clamp_(min=-80).exp_()
        total = weights.sum(dim=1, keepdim=True)
        columns += [top / temperature + total.log(), (weights @ members / total).log()]
    return torch.cat(columns, dim=1)
