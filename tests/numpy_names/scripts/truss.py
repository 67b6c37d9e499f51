"""Structures: a truss by finite elements."""

import numpy as np

nodes = np.array([[0, 0], [2, 0], [4, 0], [1, 1.5], [3, 1.5]])
bars = np.array([[0, 1], [1, 2], [0, 3], [3, 1], [1, 4], [4, 2], [3, 4]])
K = np.zeros((2 * len(nodes),) * 2)
for a, b in bars:
    d = nodes[b] - nodes[a]
    length = np.linalg.norm(d)
    block = np.outer(d, d) / length**3 * 2e5
    places = np.r_[2 * a, 2 * a + 1, 2 * b, 2 * b + 1]
    K[np.ix_(places, places)] += np.block([[block, -block], [-block, block]])
load = np.zeros(len(K))
load[3] = -1000
free = np.setdiff1d(np.arange(len(K)), [0, 1, 5])
u = np.zeros_like(load)
u[free] = np.linalg.solve(K[free][:, free], load[free])
np.set_printoptions(precision=4, suppress=True)
print(u.reshape(-1, 2) * 1000, (K @ u)[[1, 5]])
