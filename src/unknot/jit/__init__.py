"""The compiled base: Numba's decorators and cache, shared state, SIMD vectors and random numbers."""
