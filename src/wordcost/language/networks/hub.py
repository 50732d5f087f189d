"""Finding a neural model, and the exact version of it, without loading torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from wordcost.core.errors import UnavailableError, require_extra
from wordcost.core.options import in_folder
from wordcost.core.storage import digest, digest_file

_MODEL_FILES = {".json", ".txt", ".model", ".safetensors", ".bin"}


@dataclass(frozen=True)
class ModelVersion:
    """`revision` is the hub's commit, or for a local folder a checksum of its files."""

    name: str
    revision: str
    is_local: bool

    @property
    def record(self) -> dict[str, str]:
        """For a report, which does not show the user's folders."""
        return {"local model" if self.is_local else self.name: self.revision}


def _beside_the_study(name: str, info: ValidationInfo) -> str:
    folder = in_folder(name, info)
    if not folder.is_dir() and name.startswith((".", "/", "~")):
        raise ValueError("There is no such folder.")
    return str(folder) if folder.is_dir() else name


ModelName = Annotated[str, Field(min_length=1), AfterValidator(_beside_the_study)]


def resolve_model(name: str, revision: str | None = None) -> ModelVersion:
    """Pin a folder or a hub name to one version. Offline, the copy last downloaded is used."""
    require_extra("neural", "A neural language model", "torch", "transformers")
    folder = Path(name)
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise UnavailableError(
                "There is no config.json here.",
                remedy="Name a folder that save_pretrained wrote.",
                path=folder,
            )
        files = sorted(path for path in folder.iterdir() if path.suffix in _MODEL_FILES and path.is_file())
        return ModelVersion(name, digest(*(f"{path.name} {digest_file(path)}" for path in files)), True)
    from huggingface_hub import hf_hub_download

    try:
        return ModelVersion(name, Path(hf_hub_download(name, "config.json", revision=revision)).parent.name, False)
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        raise UnavailableError(
            f"The language model {name!r} is not a folder, "
            f"and cannot be had from the model hub ({type(error).__name__}).",
            remedy="Check the name (such as openai-community/gpt2) and the connection.",
        ) from None
