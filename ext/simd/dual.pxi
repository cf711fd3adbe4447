# The element-wise work of the dual pseudolikelihood solver: see plm/dual.py for the algebra.
# A locus's vectors are [contrast, sample]; samples are padded to whole strips, with weight 0.

cdef struct Locus:
    Py_ssize_t samples
    float mu
    const float* contrasts
    const float* weights
    const float* calls
    float* alpha
    float* logits
    float* gradient
    float* direction
    float* kernel_direction


cdef inline void to_states(int q, const Locus* locus, const float* vector, Py_ssize_t n, floats* out) noexcept nogil:
    cdef Py_ssize_t a, c
    for a in range(q):
        out[a] = splat(locus.contrasts[a]) * load(vector + n)
        for c in range(1, q - 1):
            out[a] = out[a] + splat(locus.contrasts[c * q + a]) * load(vector + c * locus.samples + n)


cdef inline void softmax(int q, floats* p) noexcept nogil:
    cdef floats top = p[0], total = splat(0), odds
    cdef Py_ssize_t a
    if q == 2:
        odds = exponential(splat(0) - magnitude(p[0] - p[1]))
        total = splat(1) / (splat(1) + odds)
        top = if_above(p[0], p[1], splat(1))
        p[0] = (top + (splat(1) - top) * odds) * total
        p[1] = ((splat(1) - top) + top * odds) * total
        return
    for a in range(1, q):
        top = larger(top, p[a])
    for a in range(q):
        p[a] = exponential(p[a] - top)
        total = total + p[a]
    total = splat(1) / total
    for a in range(q):
        p[a] = p[a] * total


cdef inline floats called_weights(int q, const Locus* locus, Py_ssize_t n) noexcept nogil:
    return if_above(splat(q), load(locus.calls + n), load(locus.weights + n))


cdef inline void sum_by_state(int q, const Locus* locus, const float* vector, float* out) noexcept nogil:
    """Eᵀv, with E the one-hot coding of the locus; state q is missing."""
    cdef floats sums[MOST_STATES]
    cdef Py_ssize_t a, n
    for a in range(q + 1):
        sums[a] = splat(0)
    for n from 0 <= n < locus.samples by LANES:
        for a in range(q + 1):
            sums[a] = sums[a] + if_equal(load(locus.calls + n), splat(a), load(vector + n))
    for a in range(q + 1):
        out[a] = lane_sum(sums[a])


cdef inline void leave_out(int q, const Locus* locus, const float* vector, float* product) noexcept nogil:
    """From K v to (K − E Eᵀ) v."""
    cdef float sums[MOST_STATES]
    cdef floats own
    cdef Py_ssize_t a, c, n
    for c in range(q - 1):
        sum_by_state(q, locus, vector + c * locus.samples, sums)
        for n from 0 <= n < locus.samples by LANES:
            own = load(product + c * locus.samples + n)
            for a in range(q + 1):
                own = own - if_equal(load(locus.calls + n), splat(a), splat(sums[a]))
            store(product + c * locus.samples + n, own)


cdef inline float dot(const float* a, const float* b, Py_ssize_t size) noexcept nogil:
    cdef floats even = splat(0), odd = splat(0)
    cdef Py_ssize_t n
    for n from 0 <= n < size by 2 * LANES:
        even = even + load(a + n) * load(b + n)
        odd = odd + load(a + n + LANES) * load(b + n + LANES)
    return lane_sum(even + odd)


cdef inline void combine(float* out, float keep, const float* added, float times, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t n
    for n from 0 <= n < size by LANES:
        store(out + n, splat(keep) * load(out + n) + splat(times) * load(added + n))


cdef inline void line_derivatives(int q, const Locus* locus, float t, float* slope, float* bend) noexcept nogil:
    """Of the loss alone, at α + t d."""
    cdef floats p[MOST_STATES]
    cdef floats u[MOST_STATES]
    cdef floats slopes = splat(0), bends = splat(0), mean, seen, spread, weights
    cdef Py_ssize_t a, n
    for n from 0 <= n < locus.samples by LANES:
        to_states(q, locus, locus.logits, n, p)
        to_states(q, locus, locus.kernel_direction, n, u)
        for a in range(q):
            p[a] = p[a] + splat(t) * u[a]
        softmax(q, p)
        mean = seen = spread = splat(0)
        for a in range(q):
            mean = mean + p[a] * u[a]
            seen = seen + if_equal(load(locus.calls + n), splat(a), u[a])
        for a in range(q):
            spread = spread + p[a] * (u[a] - mean) * (u[a] - mean)
        weights = called_weights(q, locus, n)
        slopes = slopes + weights * (mean - seen)
        bends = bends + weights * spread
    slope[0], bend[0] = lane_sum(slopes), lane_sum(bends)


cdef inline float line_search(int q, const Locus* locus) noexcept nogil:
    """Newton's method, kept inside the bracket that its own slopes give. It needs no matrix product."""
    cdef Py_ssize_t size = (q - 1) * locus.samples, attempt
    cdef float penalty_slope = locus.mu * dot(locus.alpha, locus.kernel_direction, size)
    cdef float penalty_bend = locus.mu * dot(locus.direction, locus.kernel_direction, size)
    cdef float t = 0, low = -INFINITY, high = INFINITY, slope, bend, step
    if not penalty_bend > 0:
        return 0
    for attempt in range(16):
        line_derivatives(q, locus, t, &slope, &bend)
        slope += penalty_slope + t * penalty_bend
        step = -slope / (bend + penalty_bend)
        if abs(step) <= 0.1 * abs(t) or step == 0:
            return t + step
        if slope < 0:
            low = t
        else:
            high = t
        t = t + step if low < t + step < high else (low + high) / 2
    return t


cdef inline void evaluate(int q, const Locus* locus, float* gradient, float* curvature) noexcept nogil:
    """g = w (p − y) + μ α, and each sample's mean p (1 − p) over the contrasts."""
    cdef floats p[MOST_STATES]
    cdef floats weights, spread, residual
    cdef Py_ssize_t a, c, n
    for n from 0 <= n < locus.samples by LANES:
        to_states(q, locus, locus.logits, n, p)
        softmax(q, p)
        weights, spread = called_weights(q, locus, n), splat(0)
        for a in range(q):
            spread = spread + p[a] * (splat(1) - p[a])
            p[a] = p[a] - if_equal(load(locus.calls + n), splat(a), splat(1))
        store(curvature + n, if_above(weights, splat(0), spread * splat(1.0 / (q - 1))))
        for c in range(q - 1):
            residual = splat(0)
            for a in range(q):
                residual = residual + splat(locus.contrasts[c * q + a]) * p[a]
            store(gradient + c * locus.samples + n,
                  weights * residual + splat(locus.mu) * load(locus.alpha + c * locus.samples + n))


cdef inline void conjugate_step(int q, const Locus* locus, const float* gradient, const float* scaled,
                                const float* product, float* descent) noexcept nogil:
    """Polak-Ribière under the inner product of K_r, given z = M g and K_r z. `descent` keeps g · K_r z."""
    cdef Py_ssize_t size = (q - 1) * locus.samples, n
    cdef float latest = dot(gradient, product, size), beta = 0, t
    if descent[0] > 0:
        beta = max(0.0, (latest - dot(locus.gradient, product, size)) / descent[0])
    descent[0] = latest
    for n from 0 <= n < size by LANES:
        store(locus.gradient + n, load(gradient + n))
    combine(locus.direction, beta, scaled, -1, size)
    combine(locus.kernel_direction, beta, product, -1, size)
    t = line_search(q, locus)
    combine(locus.alpha, 1, locus.direction, t, size)
    combine(locus.logits, 1, locus.kernel_direction, t, size)


cdef class DualBatch:
    """The state of loci with equally many states. Arguments have a row for each of the `active` loci."""

    cdef const float[:, ::1] contrasts, calls
    cdef const float[::1] weights
    cdef float[:, :, :, ::1] vectors
    cdef float[::1] descent
    cdef float mu
    cdef int q

    def __init__(self, contrasts, calls, weights, mu, vectors, descent):
        self.contrasts, self.calls, self.weights, self.mu = contrasts, calls, weights, mu
        self.vectors, self.descent, self.q = vectors, descent, contrasts.shape[1]

    cdef Locus locus(self, Py_ssize_t r) noexcept nogil:
        return Locus(self.calls.shape[1], self.mu, &self.contrasts[0, 0], &self.weights[0], &self.calls[r, 0],
                     &self.vectors[0, r, 0, 0], &self.vectors[1, r, 0, 0], &self.vectors[2, r, 0, 0],
                     &self.vectors[3, r, 0, 0], &self.vectors[4, r, 0, 0])

    def evaluate(self, const int64_t[::1] active, float[:, :, ::1] gradient, float[:, ::1] curvature,
                 float[:, :, ::1] state_sums, float[::1] residual):
        """Also Eᵀg, and the squared residual |g|² / |μ α|²."""
        cdef Locus locus
        cdef Py_ssize_t k, c, size = gradient.shape[1] * gradient.shape[2]
        with nogil:
            for k in range(active.shape[0]):
                locus = self.locus(active[k])
                # A constant 2 lets the compiler keep the commonest case in registers.
                if self.q == 2:
                    evaluate(2, &locus, &gradient[k, 0, 0], &curvature[k, 0])
                    sum_by_state(2, &locus, &gradient[k, 0, 0], &state_sums[k, 0, 0])
                else:
                    evaluate(self.q, &locus, &gradient[k, 0, 0], &curvature[k, 0])
                    for c in range(self.q - 1):
                        sum_by_state(self.q, &locus, &gradient[k, c, 0], &state_sums[k, c, 0])
                residual[k] = dot(&gradient[k, 0, 0], &gradient[k, 0, 0], size) / (
                    self.mu * self.mu * dot(locus.alpha, locus.alpha, size) + 1e-30)

    def leave_out(self, const int64_t[::1] active, const float[:, :, ::1] vector, float[:, :, ::1] product):
        cdef Locus locus
        cdef Py_ssize_t k
        with nogil:
            for k in range(active.shape[0]):
                locus = self.locus(active[k])
                if self.q == 2:
                    leave_out(2, &locus, &vector[k, 0, 0], &product[k, 0, 0])
                else:
                    leave_out(self.q, &locus, &vector[k, 0, 0], &product[k, 0, 0])

    def step(self, const int64_t[::1] active, const float[:, :, ::1] gradient, const float[:, :, ::1] scaled,
             const float[:, :, ::1] product):
        cdef Locus locus
        cdef Py_ssize_t k
        cdef float* descent
        with nogil:
            for k in range(active.shape[0]):
                locus, descent = self.locus(active[k]), &self.descent[active[k]]
                if self.q == 2:
                    conjugate_step(2, &locus, &gradient[k, 0, 0], &scaled[k, 0, 0], &product[k, 0, 0], descent)
                else:
                    conjugate_step(self.q, &locus, &gradient[k, 0, 0], &scaled[k, 0, 0], &product[k, 0, 0], descent)
