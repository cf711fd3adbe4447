"""A stage's key stands for all that its results depend on."""

import hashlib
import json
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np


def stage_key(description: object, earlier: list[bytes]) -> bytes:
    content = json.dumps(description, default=plain).encode() + b"".join(earlier)
    return hashlib.blake2b(content, digest_size=16).digest()


def plain(value: Any) -> Any:
    """What JSON stores for a setting that it cannot hold itself. An array stands as its hash."""
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, np.ndarray):
        return hashlib.sha256(repr((value.shape, value.dtype.str)).encode() + value.tobytes()).hexdigest()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"a setting may not be a {type(value).__name__}")
