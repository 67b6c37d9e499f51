"""Networks: PageRank, shortest paths and triangles."""

import numpy as np

n = 25
sources = np.repeat(np.arange(n), 3)
targets = (sources**2 + np.tile([1, 4, 9], n)) % n
A = np.zeros((n, n), dtype=int)
np.add.at(A, (sources, targets), 1)
rank = np.ones(n) / n
while True:
    new = 0.15 / n + 0.85 * rank @ (A / A.sum(axis=1, keepdims=True))
    if np.linalg.norm(new - rank, 1) < 1e-9:
        break
    rank = new
D = np.where(A > 0, 1.0, np.inf)
np.fill_diagonal(D, 0)
for k in range(n):
    np.minimum(D, D[:, k, None] + D[k], out=D)
print(np.sort(rank)[::-1][:3], D[np.isfinite(D)].max(), np.trace(np.linalg.matrix_power(A, 3)))
