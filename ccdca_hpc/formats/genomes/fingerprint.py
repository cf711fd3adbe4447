"""One hash of an input and of all that decides how it is read."""

import hashlib
from pathlib import Path

import numpy as np
import xxhash

from ccdca_hpc.formats import streams
from ccdca_hpc.formats.genomes.plink import PLINK_START, bed_of, companions
from ccdca_hpc.formats.genomes.replicons import annotated_replicons
from ccdca_hpc.settings.input import Input


def source_digest(given: Input) -> bytes:
    if not isinstance(given.source, str | Path):
        names = None if given.sample_names is None else [str(name) for name in given.sample_names]
        return _digest(given.source) + repr(names).encode()
    path = bed_of(given.source)
    digest = streams.digest(path)
    if streams.read_start(path).startswith(PLINK_START):
        return digest + b"".join(map(streams.digest, companions(path)))
    return digest


def fingerprint(source: bytes, given: Input) -> str:
    """Files count by content, not by path, and an annotation only by the sequences that it describes."""
    digest = hashlib.sha256(source)
    kinds = {field.name: declared.kind for field, declared in given.declared()}
    for name, value in given.options_given().items():
        content = _digest(value) if kinds[name] is Path else value
        digest.update(repr((name, annotated_replicons(given) if name == "annotation" else content)).encode())
    return digest.hexdigest()


def _digest(value: object) -> bytes:
    if isinstance(value, str | Path):
        return streams.digest(value)
    array = np.ascontiguousarray(value)
    digest = xxhash.xxh3_128(repr((array.shape, array.dtype.str)).encode())
    digest.update(array.data)
    return digest.digest()
