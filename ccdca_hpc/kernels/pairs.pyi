from numpy.typing import NDArray

def count_far(
    offsets: NDArray,
    members: NDArray,
    places: NDArray,
    first: NDArray,
    second: NDArray,
    min_distance: int,
    limit: int,
    enough: int,
    counts: NDArray,
) -> int: ...
def expand_far(
    offsets: NDArray,
    members: NDArray,
    places: NDArray,
    first: NDArray,
    second: NDArray,
    min_distance: int,
    limit: int,
    loci: NDArray,
) -> None: ...
def mark_indirect(
    offsets: NDArray,
    neighbours: NDArray,
    strengths: NDArray,
    first: NDArray,
    second: NDArray,
    values: NDArray,
    to_first: NDArray,
    indirect: NDArray,
) -> None: ...
