"""Signs in the reference that the two ends of a pair are copies, between which reads can stray."""

import re

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.annotate.bases import COMPLEMENT, NUMBER_OF, UNKNOWN, bases_around
from ccdca_hpc.model.annotation import Genes
from ccdca_hpc.model.loci import Loci

REACH = 100
WORD = 16
FEWEST_SHARED_WORDS = 12
LENGTH_TOLERANCE = 0.01
VAGUE_PRODUCT = re.compile(r"^$|hypothetical|uncharacteri[sz]ed|unknown", re.IGNORECASE)


def similar_sequence(
    loci: Loci, sequences: dict[int, bytes], first: NDArray, second: NDArray
) -> NDArray[np.bool_]:
    """The reference round the two loci shares many words, on either strand."""
    words = np.sort(
        np.hstack([_words(bases_around(loci.take(end), sequences, REACH)) for end in (first, second)])
    )
    shared = ((words[:, 1:] == words[:, :-1]) & (words[:, 1:] >= 0)).sum(1)
    return (shared >= FEWEST_SHARED_WORDS) & (loci.distance(first, second) > 2 * REACH)


def _words(letters: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Each row's distinct words, each as the lesser of it and its reverse complement, padded with -1."""
    bases = NUMBER_OF[letters]
    forward: NDArray
    reverse: NDArray
    forward, reverse, unknown = bases.astype(np.uint32), COMPLEMENT[bases].astype(np.uint32), bases == UNKNOWN
    size = 1
    while size < WORD:
        forward = forward[:, :-size] << 2 * size | forward[:, size:]
        reverse = reverse[:, size:] << 2 * size | reverse[:, :-size]
        unknown, size = unknown[:, :-size] | unknown[:, size:], 2 * size
    words = np.sort(np.where(unknown, -1, np.minimum(forward, reverse).astype(np.int64)))
    return np.where(np.diff(words, prepend=-1) == 0, -1, words)


def similar_genes(genes: Genes, first: NDArray, second: NDArray) -> NDArray[np.bool_]:
    """Two genes (-1 for none) have the same product and length. Products alone name whole families."""
    products, product = np.unique(genes.product, return_inverse=True)
    telling = np.array([not VAGUE_PRODUCT.search(text) for text in products.tolist()], bool)
    length = genes.end - genes.start + 1
    return (
        (np.minimum(first, second) >= 0)
        & (first != second)
        & (product[first] == product[second])
        & telling[product[first]]
        & (np.abs(length[first] - length[second]) <= LENGTH_TOLERANCE * length[first])
    )
