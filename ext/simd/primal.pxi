# Pseudolikelihood over the couplings themselves: see plm/layout.py for the layout.
# A panel is [row, lane]: the couplings of one state of 32 sites, or their logits in a block of samples.

include "lanes.pxi"

from libc.stdint cimport uint16_t
from libc.string cimport memcpy

cdef enum:
    TILE = 32 * 32
    SUMMED_SAMPLES = 64


cdef inline void add_listed(const uint16_t* member, const uint16_t* end, const float* panel, float* out) noexcept nogil:
    """Two sets of sums hide the latency of an addition."""
    cdef floats even[VECTORS]
    cdef floats odd[VECTORS]
    cdef Py_ssize_t v
    for v in range(VECTORS):
        even[v], odd[v] = load(out + v * LANES), splat(0)
    while member + 4 <= end:
        for v in range(VECTORS):
            even[v] = even[v] + (load(panel + <Py_ssize_t>member[0] * STRIP + v * LANES)
                                 + load(panel + <Py_ssize_t>member[1] * STRIP + v * LANES))
            odd[v] = odd[v] + (load(panel + <Py_ssize_t>member[2] * STRIP + v * LANES)
                               + load(panel + <Py_ssize_t>member[3] * STRIP + v * LANES))
        member += 4
    for v in range(VECTORS):
        store(out + v * LANES, even[v] + odd[v])


def add_rows(const int64_t[::1] offsets, const uint16_t[::1] members, const float[:, :, ::1] panels,
             float[:, :, ::1] out):
    """out[p, k] += Σ panels[p, m] over the members m of list k, whose length is a multiple of 4."""
    cdef Py_ssize_t p, k
    with nogil:
        for p in range(panels.shape[0]):
            for k in range(offsets.shape[0] - 1):
                if offsets[k] < offsets[k + 1]:
                    add_listed(&members[offsets[k]], &members[0] + offsets[k + 1], &panels[p, 0, 0], &out[p, k, 0])


def to_residuals(float[:, :, ::1] logits, const float[:, ::1] bias, const float[:, ::1] calls,
                 const float[::1] weights, double[:, ::1] totals):
    """Replace logits by w (p − y), add those up in `totals`, and return −Σ w ln p. A negative call is missing."""
    cdef floats p[MOST_STATES]
    cdef floats sums[MOST_STATES]
    cdef float lanes[LANES]
    cdef floats top, total, seen, call, weight, losses
    cdef Py_ssize_t q = logits.shape[0], samples = weights.shape[0], start, n, v, a, lane
    cdef double loss = 0
    with nogil:
        for start from 0 <= start < samples by SUMMED_SAMPLES:
            for v from 0 <= v < STRIP by LANES:
                losses = splat(0)
                for a in range(q):
                    sums[a] = splat(0)
                for n in range(start, min(start + SUMMED_SAMPLES, samples)):
                    call, top, total, seen = load(&calls[n, v]), splat(-1e30), splat(0), splat(0)
                    for a in range(q):
                        p[a] = load(&logits[a, n, v]) + load(&bias[a, v])
                        top = larger(top, p[a])
                    for a in range(q):
                        seen = seen + if_equal(call, splat(a), p[a] - top)
                        p[a] = if_above(p[a] - top, splat(-30), exponential(p[a] - top))
                        total = total + p[a]
                    weight = if_above(call, splat(-1), splat(weights[n]))
                    losses = losses + weight * (logarithm(total) - seen)
                    total = weight / total
                    for a in range(q):
                        p[a] = p[a] * total - if_equal(call, splat(a), weight)
                        sums[a] = sums[a] + p[a]
                        store(&logits[a, n, v], p[a])
                loss += lane_sum(losses)
                for a in range(q):
                    store(lanes, sums[a])
                    for lane in range(LANES):
                        totals[a, v + lane] += lanes[lane]
    return loss


def subtract_references(const float[:, :, ::1] couplings, const int64_t[::1] site_of, const int64_t[::1] references,
                        const float[::1] centre, float[:, :, ::1] relative, float[:, :, ::1] sums):
    """Each row less its site's reference row. Rows beyond the couplings stand for missing calls, and are 0.

    sums[0] is the sum of the reference rows, and sums[1] that of all rows, weighted by `centre`. Returns |J|².
    """
    cdef Py_ssize_t p, row, v, site
    cdef floats own, squares, mean, base
    cdef double norm = 0
    with nogil:
        for p in range(couplings.shape[0]):
            for v from 0 <= v < STRIP by LANES:
                squares = mean = base = splat(0)
                for row in range(site_of.shape[0]):
                    own = splat(0)
                    if row < couplings.shape[1]:
                        own = load(&couplings[p, row, v])
                        squares, mean = squares + own * own, mean + splat(centre[row]) * own
                    store(&relative[p, row, v], own - load(&couplings[p, references[site_of[row]], v]))
                for site in range(references.shape[0]):
                    base = base + load(&couplings[p, references[site], v])
                store(&sums[0, p, v], base)
                store(&sums[1, p, v], mean)
                norm += lane_sum(squares)
    return norm


def finish_gradient(float[:, :, ::1] sums, const int64_t[::1] site_of, const int64_t[::1] references,
                    const float[::1] centre, const float[:, ::1] totals, const float[:, ::1] field_gradient,
                    const float[:, :, ::1] couplings, float stiffness, Py_ssize_t first_site, Py_ssize_t sites,
                    float[:, :, ::1] out):
    """out = Xᵀr − centre ⊗ field_gradient + stiffness J, and 0 between a site and itself.

    `sums` holds Xᵀr but for the reference rows, which get what the other rows leave of `totals`.
    """
    cdef Py_ssize_t p, row, v, site, reference
    with nogil:
        for p in range(couplings.shape[0]):
            for site in range(sites):
                for v from 0 <= v < STRIP by LANES:
                    store(&sums[p, references[site], v], load(&totals[p, v]))
            for row in range(site_of.shape[0]):
                reference = references[site_of[row]]
                if row != reference:
                    for v from 0 <= v < STRIP by LANES:
                        store(&sums[p, reference, v], load(&sums[p, reference, v]) - load(&sums[p, row, v]))
            for row in range(couplings.shape[1]):
                for v from 0 <= v < STRIP by LANES:
                    store(&out[p, row, v], load(&sums[p, row, v]) + splat(stiffness) * load(&couplings[p, row, v])
                          - splat(centre[row]) * load(&field_gradient[p, v]))
                if 0 <= site_of[row] - first_site < STRIP:
                    out[p, row, site_of[row] - first_site] = 0


cdef inline void add_tile(const float* tile, float* out) noexcept nogil:
    cdef Py_ssize_t n
    for n from 0 <= n < TILE by LANES:
        store(out + n, load(out + n) + load(tile + n))


cdef inline void transpose(const float* tile, float* out) noexcept nogil:
    """Five perfect shuffles of 1,024 numbers swap the two halves of their index."""
    cdef float first[TILE]
    cdef float second[TILE]
    riffle(tile, first)
    riffle(first, second)
    riffle(second, first)
    riffle(first, second)
    riffle(second, out)


cdef inline void riffle(const float* tile, float* out) noexcept nogil:
    cdef Py_ssize_t n
    cdef floats pair[2]
    for n from 0 <= n < TILE // 2 by LANES:
        interleave(load(tile + n), load(tile + TILE // 2 + n), pair)
        store(out + 2 * n, pair[0])
        store(out + 2 * n + LANES, pair[1])


def unpack(const float[:, :, ::1] tiles, Py_ssize_t first, float[:, :, ::1] panels):
    """Panels first, first + 1, … of T + Tᵀ, given the tiles of T on and above its diagonal."""
    cdef Py_ssize_t p, s, t
    with nogil:
        for p in range(panels.shape[0]):
            s = first + p
            memcpy(&panels[p, 0, 0], &tiles[s * (s + 1) // 2, 0, 0], s * TILE * sizeof(float))
            for t in range(s, panels.shape[1] // STRIP):
                transpose(&tiles[t * (t + 1) // 2 + s, 0, 0], &panels[p, t * STRIP, 0])
            add_tile(&tiles[s * (s + 1) // 2 + s, 0, 0], &panels[p, s * STRIP, 0])


def fold(const float[:, :, ::1] panels, Py_ssize_t first, float[:, :, ::1] tiles):
    """The adjoint of `unpack`, added to `tiles`. A tile gets two terms in all, so their order cannot matter."""
    cdef float turned[TILE]
    cdef Py_ssize_t p, s, t
    with nogil:
        for p in range(panels.shape[0]):
            s = first + p
            for t in range(s + 1):
                add_tile(&panels[p, t * STRIP, 0], &tiles[s * (s + 1) // 2 + t, 0, 0])
            for t in range(s, panels.shape[1] // STRIP):
                transpose(&panels[p, t * STRIP, 0], turned)
                add_tile(turned, &tiles[t * (t + 1) // 2 + s, 0, 0])
