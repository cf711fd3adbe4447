"""What is computed. The defaults need no tuning."""

from dataclasses import dataclass

from ccdca_hpc.errors import InputError
from ccdca_hpc.settings.option import Options, flag, option

MOST_ROWS = 50_000_000
DEFAULT_ROWS = 100_000

STATISTICS = ("mi", "correlation", "tree")

CCPLM = "ccplm"
CCPLM_PAIRS = 30_000
CCPLM_PENALTY = 0.1
FIXED_BY_CCPLM = ("max_missing", "identity", "statistic", "compress_by", "rank_by")


@dataclass(frozen=True)
class Filters(Options):
    min_frequency: float = option(
        0.01,
        float,
        "Keep loci at which two alleles reach this share of samples.",
        metavar="F",
        low=0,
        high=0.5,
    )
    max_missing: float = option(
        0.15, float, "Drop loci with a larger share of missing calls.", metavar="F", low=0, high=1
    )


@dataclass(frozen=True)
class ScreenSettings(Filters):
    identity: float = option(
        0.9,
        float,
        "Samples that match at this share of loci share one weight in MI.",
        metavar="F",
        low=0,
        high=1,
    )
    min_distance: int | None = option(
        None, int,
        "List only pairs further apart.  [default: the linkage distance, or 0 without positions]",
        metavar="BP", low=0, high=1 << 50,
    )  # fmt: skip
    top_pairs: int | None = option(
        None, int, "Correlated pairs to list (100,000 by default). If given to `run`, only their loci are fitted.",
        metavar="K", low=1, high=MOST_ROWS,
    )  # fmt: skip
    statistic: str = option(
        "mi", str, "What the screen ranks by; tree allows for population structure.", choices=STATISTICS
    )
    preset: str | None = option(
        None, str, "ccplm: CC-DCA exactly as Gao, Zhou and Aurell published it.", choices=(CCPLM,)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in FIXED_BY_CCPLM if self.preset == CCPLM else ():
            if getattr(self, name, None) != getattr(type(self), name, None):
                raise InputError(
                    f"--preset {CCPLM} has its own rule in place of {flag(name)}; leave one of them out"
                )

    @property
    def pairs_asked(self) -> int | None:
        return self.top_pairs or (CCPLM_PAIRS if self.preset == CCPLM else None)


@dataclass(frozen=True)
class Settings(ScreenSettings):
    penalty: float | None = option(
        None,
        float,
        "L2 penalty λ of the fit.  [default: 0.0003 for each locus]",
        metavar="LAMBDA",
        low=1e-6,
        high=1e9,
    )
    compress_by: str = option("tree", str, "The statistic whose --top-pairs are fitted.", choices=STATISTICS)
    rank_by: str = option(
        "score",
        str,
        "score allows for population structure; coupling is the bare norm.",
        choices=("score", "coupling"),
    )
    max_rows: int = option(DEFAULT_ROWS, int, "Links to list.", metavar="N", low=1, high=MOST_ROWS)
    max_iterations: int = option(
        500, int, "A locus that needs more is reported as not converged.", metavar="N", low=1
    )

    @property
    def compressor(self) -> str:
        return "mi" if self.preset == CCPLM else self.compress_by

    @property
    def by_coupling(self) -> bool:
        return self.preset == CCPLM or self.rank_by == "coupling"
