"""Pseudolikelihood of one locus given all others, solved for N numbers rather than L.

For locus r, minimise −Σ w ln P / Σw + λ_h |h|² + λ_J |J|² (Ekeberg et al. 2014, J Comput Phys 276:341).
With an L2 penalty the optimum lies in the span of the samples: J = Xᵀα. Let K count the loci at which two
samples match, E be the one-hot coding of r, and μ = 2 λ_J Σw. Then

    logits = K_r α        K_r = K − E Eᵀ + (λ_J / λ_h) 11ᵀ        optimum: g = w (p − y) + μ α = 0

All loci share K, so an iteration of a batch is one matrix product, whatever L is.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import aligned, kernels, padded
from ccdca_hpc.plm.implicit import ImplicitMatches
from ccdca_hpc.plm.readout import helmert
from ccdca_hpc.plm.spectrum import leading_eigenvectors

STIFFNESS = 0.5
"""An eigenvector is worth preconditioning where the loss can bend this much more than the penalty."""
MOST_EIGENVECTORS = 1024


@dataclass(frozen=True)
class DualFit:
    alpha: NDArray[np.float32]
    """[locus, contrast, sample], with Helmert's contrasts of the locus's states."""
    iterations: NDArray[np.int32]
    converged: NDArray[np.bool_]


@dataclass(frozen=True)
class DualProblem:
    """What the fits of all loci share. Samples are padded to whole strips, with weight 0."""

    samples: int
    mu: float
    weights: NDArray[np.float32]
    kernel: NDArray[np.float32] | ImplicitMatches
    spectrum: NDArray[np.float32]
    basis: NDArray[np.float32]
    """Rows U with U K Uᵀ = diag(spectrum) and U W⁻¹ Uᵀ = 1."""
    kernel_basis: NDArray[np.float32]
    spread: NDArray[np.float32]
    """U² / w: how each row is spread over the samples."""

    @classmethod
    def prepare(
        cls,
        matches: NDArray | ImplicitMatches,
        weights: NDArray,
        field_penalty: float,
        coupling_penalty: float,
    ) -> Self:
        samples, mu = len(weights), float(2 * coupling_penalty * weights.sum())
        padded_weights = np.zeros(padded(samples), np.float32)
        padded_weights[:samples] = weights
        root, field = np.sqrt(padded_weights), np.float32(coupling_penalty / field_penalty)
        kernel: NDArray[np.float32] | ImplicitMatches
        if isinstance(matches, ImplicitMatches):
            kernel = matches.plus(float(field))
        else:
            kernel = np.zeros((len(root),) * 2, np.float32)
            np.add(matches, field, out=kernel[:samples, :samples])
        spectrum, vectors = leading_eigenvectors(
            lambda rows: (rows * root) @ kernel * root, len(root), 2 * STIFFNESS * mu, MOST_EIGENVECTORS
        )
        basis = (vectors * root).astype(np.float32)
        return cls(
            samples, mu, padded_weights, kernel, spectrum.astype(np.float32), basis, basis @ kernel,
            np.square(vectors).astype(np.float32),
        )  # fmt: skip

    def fit(
        self,
        calls: NDArray[np.uint8],
        states: int,
        tolerance: float,
        max_iterations: int,
        *,
        leave_out: bool = True,
    ) -> DualFit:
        """Fit the loci of calls[locus, sample] by preconditioned conjugate gradients, until |g| ≤ tolerance |μα|.

        A call of `states` or more is missing: it predicts other loci, but is no part of its own likelihood.
        Without `leave_out`, the calls are not among the loci of K, as a trait is not.
        """
        count, width = len(calls), len(self.weights)
        coded = np.full((count, width), states, np.float32)
        coded[:, : self.samples] = np.minimum(calls, states)
        vectors = aligned((5, count, states - 1, width))
        vectors[:] = 0
        contrasts = helmert(states).astype(np.float32)
        batch = kernels.DualBatch(
            contrasts, coded, self.weights, self.mu, vectors, np.zeros(count, np.float32)
        )
        own = _times((coded[:, None] == np.arange(states + 1)[:, None]).astype(np.float32), self.basis.T)
        own *= leave_out

        active: NDArray = np.arange(count)
        iterations, converged = np.zeros(count, np.int32), np.zeros(count, bool)
        for iteration in range(max_iterations + 1):
            gradient, curvature = aligned((len(active), states - 1, width)), aligned((len(active), width))
            state_sums: NDArray = np.empty((len(active), states - 1, states + 1), np.float32)
            residual = np.empty(len(active), np.float32)
            batch.evaluate(active, gradient, curvature, state_sums, residual)
            iterations[active] = iteration
            converged[active] = done = residual <= tolerance**2
            if done.all() or iteration == max_iterations:
                break
            if done.any():
                active, gradient, curvature, state_sums = (
                    a[~done] for a in (active, gradient, curvature, state_sums)
                )

            # z = g − Uᵀ c / (cΛ + μ) U K_r g is Newton's step, times μ, if the loss bends by c along each row of U.
            bend = (curvature @ self.spread.T)[:, None]
            along = _times(gradient, self.kernel_basis.T) - state_sums @ own[active]
            scaled = _times(along * (bend / (bend * self.spectrum + self.mu)), self.basis)
            np.subtract(gradient, scaled, out=scaled)
            product = _times(scaled, self.kernel)
            if leave_out:
                batch.leave_out(active, scaled, product)
            batch.step(active, gradient, scaled, product)
        return DualFit(vectors[0, :, :, : self.samples], iterations, converged)


def _times(
    vectors: NDArray[np.float32], matrix: NDArray[np.float32] | ImplicitMatches
) -> NDArray[np.float32]:
    """One matrix product for all loci, where `@` would make one for each."""
    return (vectors.reshape(-1, vectors.shape[-1]) @ matrix).reshape(*vectors.shape[:-1], -1)
