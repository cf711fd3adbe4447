"""The penalised conditional likelihoods of a group of 32 sites, and their gradient.

−Σ_s w_s Σ_i ln P(x_si | the rest of x_s) + λ_h |h|² + λ_J/2 |J|²      (Ekeberg et al. 2014, J Comput Phys 276:341)

The variables are J and the centred fields c = h + J f, with f the mean of the one-hot samples. That takes the
mean out of the inputs, and with it the Hessian's largest eigenvalues.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import STRIP, aligned
from ccdca_hpc.kernels.primal import kernels
from ccdca_hpc.model.observations import Observations
from ccdca_hpc.plm.layout import BLOCK_SAMPLES, Layout

Singles = NDArray[np.float32]

IMPOSSIBLE = -1e20
"""The field of a state that a site does not have."""
UNSEEN_COUNT = 0.05
COUPLED_BEND = 0.75
"""Once coupled, a site is more predictable, and its likelihood bends less."""


class Conditionals:
    """Fields are [state, lane], and couplings [state, row, lane]. Threads may share one."""

    def __init__(self, data: Observations, field_penalty: float, coupling_penalty: float) -> None:
        self.layout = layout = Layout.of(data)
        self.field_penalty, self.coupling_penalty = field_penalty, coupling_penalty
        self.samples, self.sites = data.effective_samples, len(data.sites)
        self.centre = layout.spread(data.counts / self.samples)
        sites, by_group = data.sites, (layout.groups, layout.q, STRIP)
        self.present = layout.spread(np.ones(sites.total)).reshape(by_group)
        self._barrier = (1 - self.present) * np.float32(IMPOSSIBLE)
        start = np.log(data.counts + UNSEEN_COUNT)
        self.start = layout.spread(start - (sites.sums(start) / sites.sizes)[sites.site_of]).reshape(by_group)
        self._bend = layout.spread(data.counts * (1 - data.single)).reshape(by_group)
        self._threads = threading.local()

    def field_scales(self) -> Singles:
        """The inverse root of the Hessian's diagonal, for all groups, as it is for independent sites."""
        counts = self.samples * self.centre.reshape(self.present.shape)
        return (self.present / np.sqrt(counts + 2 * self.field_penalty + UNSEEN_COUNT)).astype(np.float32)

    def coupling_bends(self, group: int) -> Singles:
        """The Hessian's diagonal, likewise."""
        variance = self.centre * (1 - self.centre)
        return np.float32(COUPLED_BEND) * self._bend[group][:, None] * variance[:, None] + np.float32(
            self.coupling_penalty
        )

    def buffer(self, name: str, rows: int) -> Singles:
        """This thread's [state, row, lane]. Fresh memory at each iteration would cost as much as the arithmetic."""
        if not hasattr(self._threads, name):
            setattr(self._threads, name, aligned((self.layout.q, rows, STRIP)))
        return getattr(self._threads, name)

    def evaluate(
        self, group: int, centred: Singles, couplings: Singles, gradient: Singles
    ) -> tuple[float, Singles]:
        """The objective and its gradient in the centred fields. That in the couplings goes to `gradient`."""
        layout = self.layout
        relative, sums = (self.buffer(name, len(layout.site_of)) for name in ("relative", "sums"))
        logits = self.buffer("logits", BLOCK_SAMPLES + 1)
        shifts, totals = np.empty((2, layout.q, STRIP), np.float32), np.zeros((layout.q, STRIP))
        rows = layout.site_of, layout.references, self.centre
        squares = kernels.subtract_references(couplings, *rows, relative, shifts)
        fields, present = centred - shifts[1], self.present[group]
        # Only the penalty feels a constant added to a site's fields. Solving for it spares a very flat direction.
        fields -= present * fields.sum(0) / np.maximum(present.sum(0), 1)
        bias = fields + shifts[0] + self._barrier[group]
        value = self.coupling_penalty / 2 * squares + self.field_penalty * float(np.vdot(fields, fields))
        sums[:] = 0
        for block in layout.blocks:
            logits[:] = 0
            kernels.add_rows(block.rows_by_sample.offsets, block.rows_by_sample.members, relative, logits)
            value += kernels.to_residuals(
                logits, bias, block.calls[group].astype(np.float32), block.weights, totals
            )
            kernels.add_rows(block.samples_by_row.offsets, block.samples_by_row.members, logits, sums)
        field_gradient = (totals + 2 * self.field_penalty * fields).astype(np.float32)
        kernels.finish_gradient(
            sums, *rows, totals.astype(np.float32), field_gradient, couplings, self.coupling_penalty,
            group * STRIP, self.sites, gradient,
        )  # fmt: skip
        return value, field_gradient
