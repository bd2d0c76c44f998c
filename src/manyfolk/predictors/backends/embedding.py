"""Sentence embeddings, from a small model on this machine."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from manyfolk.core.errors import RunStopped

NAME = "sentence-transformers/all-MiniLM-L6-v2"


class Embedder:
    """The embedding model, which loads when it is first used."""

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Each text's embedding, scaled to length 1."""
        import torch

        tokenizer, network = self._loaded
        inputs = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            summed = (network(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(dim=1)
        return torch.nn.functional.normalize(summed).double().round(decimals=4).tolist()

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils.logging import disable_progress_bar

        from manyfolk.predictors.backends.local import source

        disable_progress_bar()
        try:
            folder = source.fetch_weights(NAME, source.locate(NAME))
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            return tokenizer, AutoModel.from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
        except OSError as error:
            raise RunStopped(f"Could not load {NAME}, which compares memories: {error}") from None
