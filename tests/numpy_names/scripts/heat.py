"""Engineering: a plate with fixed edges cools, by explicit steps."""

import numpy as np

SCALE = 1
n = 40 * SCALE
x = np.linspace(0, 1, n)
X, Y = np.meshgrid(x, x)
u = np.exp(-((X - 0.3) ** 2 + (Y - 0.6) ** 2) / 0.02)
u[0, :] = u[-1, :] = u[:, 0] = u[:, -1] = 0
for _ in range(100):
    laplacian = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
    u[1:-1, 1:-1] += 0.2 * laplacian
row, column = np.unravel_index(np.argmax(u), u.shape)
print(f"peak {u.max():.6f} at ({x[column]:.3f}, {x[row]:.3f})")
print("heat", np.trapezoid(np.trapezoid(u, x), x))
