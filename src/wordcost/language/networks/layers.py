"""Finding the parts of a transformer by what they do, whatever its family calls them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch

from wordcost.core.errors import UnavailableError


class Call(NamedTuple):
    """A module, what it was given first, and what it returned."""

    module: Any
    given: Any
    returned: Any


def blocks_of(model: Any, name: str, layers: Sequence[int]) -> list[Any]:
    """The blocks of these layers, which count from 1."""
    depth = model.config.get_text_config().num_hidden_layers
    stacks = [part for part in model.modules() if isinstance(part, torch.nn.ModuleList) and len(part) == depth]
    if not stacks:
        raise UnavailableError(f"The layers of {name} cannot be found.", remedy="Use a model such as GPT-2.")
    if max(layers) > depth:
        raise UnavailableError(f"{name} has {depth} layers.", remedy=f"Choose from 1 to {depth}.")
    return [stacks[0][layer - 1] for layer in layers]


def is_norm(module: Any) -> bool:
    """Layer norms and RMS norms."""
    return type(module).__name__.endswith("Norm")


def state_of(returned: Any) -> Any:
    """A block's hidden state, which some families return with other things."""
    return returned[0] if isinstance(returned, tuple | list) else returned


@contextmanager
def watching(modules: Sequence[Any]) -> Iterator[list[Call]]:
    """The calls of these modules, in the order in which they end."""
    calls: list[Call] = []

    def record(module: Any, arguments: tuple[Any, ...], keys: dict[str, Any], returned: Any) -> None:
        calls.append(Call(module, arguments[0] if arguments else keys.get("hidden_states"), returned))

    with ExitStack() as hooks:
        for module in modules:
            hooks.enter_context(module.register_forward_hook(record, with_kwargs=True))
        yield calls
