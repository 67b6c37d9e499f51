"""Mathematics: a sieve, Collatz's steps and Mandelbrot's set."""

import numpy as np

prime = np.ones(2000, dtype=bool)
prime[:2] = False
for i in range(2, int(np.sqrt(prime.size)) + 1):
    if prime[i]:
        prime[i * i :: i] = False
primes = np.flatnonzero(prime)
print(len(primes), primes[-3:], np.diff(primes).max(), np.isin(primes + 2, primes).sum())
n, steps = np.arange(1, 100), np.zeros(99, int)
while (going := n != 1).any():
    n[going] = np.where(n[going] & 1, 3 * n[going] + 1, n[going] >> 1)
    steps += going
c = np.linspace(-2, 1, 30)[None, :] + 1j * np.linspace(-1, 1, 20)[:, None]
z, inside = np.zeros_like(c), np.full(c.shape, True)
for _ in range(25):
    z[inside] = z[inside] ** 2 + c[inside]
    inside &= abs(z) <= 2
print(steps.argmax() + 1, steps.max(), inside.sum())
