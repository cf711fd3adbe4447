"""What every method returns."""

from dataclasses import dataclass, field

from ccdca_hpc.model.norms import frobenius_norms
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats


@dataclass(frozen=True, eq=False)
class PottsFit:
    model: PottsModel
    """Over the sites and states of the observations."""
    single: Floats
    """The frequencies that were fitted, pseudocount included."""
    details: dict[str, float]
    """The penalties or pseudocount used, and how the fit went."""
    warnings: list[str] = field(default_factory=list)
    converged: bool = True
    grouped: PottsModel | None = None
    """The model as it was fitted, if that was with the rare states of each site as one."""

    def norms(self) -> Floats:
        """Frobenius norms in the zero-sum gauge. A grouped state counts once, or it would outweigh the others."""
        return frobenius_norms(self.grouped or self.model)
