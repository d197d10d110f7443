"""The embedding model, loaded when first needed. Without it everything works by words."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from console.errors import LessondeskError
from console.similarity.embeddings import Embedder, load_embedder

NO_MODEL = "none"
# A download that failed is not tried again for this long, so offline commands stay quick.
_REST_SECONDS = 600


class Meaning:
    """`notice_file` remembers that the user was told of a missing model, so it is said once."""

    def __init__(self, model: str, notice_file: Path, say: Callable[[str], None]) -> None:
        self._model = model
        self._notice_file = notice_file
        self._say = say
        self._embedder: Embedder | None = None
        self._loading = asyncio.Lock()

    async def embedder(self, *, insist: bool = False) -> Embedder | None:
        """The model, if it can be had. `insist` tries again even just after a failure."""
        async with self._loading:
            if self._embedder is None:
                self._embedder = await self._load(insist)
            return self._embedder

    async def of(self, text: str) -> dict[str, Any]:
        """The RPC parameters that carry this text's vector; none when there is no vector."""
        embedder = await self.embedder()
        if embedder is None or not text.strip():
            return {}
        readable = text.encode(errors="replace").decode()
        [vector] = await asyncio.to_thread(embedder.embed, [readable])
        if not vector.any():
            return {}
        return {"embedding": [round(part, 5) for part in vector.tolist()], "model": embedder.name}

    async def _load(self, insist: bool) -> Embedder | None:
        failed_at = self._failed_at()
        if self._model.lower() == NO_MODEL:
            cause = 'embedding_model is "none"'
        elif failed_at and time.time() - failed_at < _REST_SECONDS and not insist:
            return None
        else:
            try:
                embedder = await asyncio.to_thread(load_embedder, self._model)
            except LessondeskError as error:
                cause = error.message.rstrip(".")
            else:
                if failed_at:
                    self._notice_file.unlink(missing_ok=True)
                return embedder
        if not failed_at:
            self._say(f"Comparing by words only: {cause}.")
        with suppress(OSError):
            self._notice_file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._notice_file.write_text(self._model, encoding="utf-8")
        return None

    def _failed_at(self) -> float | None:
        with suppress(OSError):
            if self._notice_file.read_text(encoding="utf-8") == self._model:
                return self._notice_file.stat().st_mtime
        return None
