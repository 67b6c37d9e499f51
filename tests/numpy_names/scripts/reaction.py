"""Chemistry: Gray and Scott's reaction and diffusion."""

import numpy as np

SCALE = 1
n = 32 * SCALE
U, V = np.ones((n, n), np.float32), np.zeros((n, n), np.float32)
y, x = np.ogrid[:n, :n]
seeded = (x - n // 2) ** 2 + (y - n // 2) ** 2 < (n / 6) ** 2
U[seeded], V[seeded] = 0.5, 0.25


def laplacian(Z):
    return np.roll(Z, 1, 0) + np.roll(Z, -1, 0) + np.roll(Z, 1, 1) + np.roll(Z, -1, 1) - 4 * Z


for _ in range(100):
    reaction = U * V**2
    U += 0.16 * laplacian(U) - reaction + 0.035 * (1 - U)
    V += 0.08 * laplacian(V) + reaction - 0.1 * V
print(U.dtype, f"{U.mean():.4f} {V.max():.4f}")
