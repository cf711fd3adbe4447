"""Settings of `ccdca simulate`, one group for each model system."""

from dataclasses import dataclass

from ccdca_hpc.errors import InputError
from ccdca_hpc.settings.option import Options, option

MOST_CALLS = 2_000_000_000


@dataclass(frozen=True)
class System(Options):
    samples: int = option(10_000, int, "Samples in the data.", metavar="N", low=2, high=10**7)
    sites: int = option(50, int, "Sites.", metavar="L", low=2, high=3000)
    seed: int = option(0, int, "Chooses the couplings and the samples.", metavar="N", low=0, high=2**32 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.samples * self.sites > MOST_CALLS:
            raise InputError(
                f"--samples times --sites is over the limit of {MOST_CALLS:,}; lower one of them"
            )


@dataclass(frozen=True)
class SherringtonKirkpatrick(System):
    beta: float = option(0.5, float, "The couplings' mean square is β / L.", metavar="BETA", low=0, high=100)


@dataclass(frozen=True)
class PowerLaw(SherringtonKirkpatrick):
    exponent: float = option(3.0, float, "Sizes follow P(x) ~ x^−α.", metavar="ALPHA", low=1.1, high=100)


@dataclass(frozen=True)
class ErdosRenyi(System):
    states: int = option(21, int, "States of each site.", metavar="Q", low=2, high=64)
    density: float = option(0.05, float, "The share of pairs that interact.", metavar="P", low=0, high=1)


@dataclass(frozen=True)
class Bacteria(System):
    samples: int = option(1000, int, "Isolates.", metavar="N", low=10, high=100_000)
    sites: int = option(10_000, int, "Variable loci.", metavar="L", low=200, high=2_000_000)
    pairs: int = option(20, int, "Interacting pairs to plant.", metavar="K", low=1)
    null: bool = option(False, bool, "Keep the hot spots of recombination, but let none interact.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sites < 10 * self.pairs:
            raise InputError(f"--pairs {self.pairs} needs {10 * self.pairs:,} sites or more; raise --sites")


@dataclass(frozen=True)
class LargePopulation(Options):
    samples: int = option(3000, int, "Isolates or people.", metavar="N", low=10, high=1_000_000)
    sites: int = option(100_000, int, "Loci.", metavar="L", low=200, high=100_000_000)
    pairs: int = option(20, int, "Strongly correlated pairs to plant.", metavar="K", low=0)
    diploid: bool = option(
        False, bool, "Unrelated diploids with an exome's allele frequencies, not bacteria."
    )
    seed: int = option(0, int, "Chooses the pairs and the samples.", metavar="N", low=0, high=2**32 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sites < 4 * self.pairs:
            raise InputError(f"--pairs {self.pairs} needs {4 * self.pairs:,} sites or more; raise --sites")
