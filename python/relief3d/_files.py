"""Outputs that appear whole or not at all."""

from __future__ import annotations

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """The draft lies beside the file, so that it gets that folder's permissions."""
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
