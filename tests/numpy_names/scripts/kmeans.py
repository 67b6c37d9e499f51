"""Machine learning: k-means on standardised points."""

import numpy as np

SCALE = 1
n, k = 600 * SCALE, 4
i = np.arange(n)
X = np.sin(np.outer(i, np.array([1.1, 2.3, 3.7, 5.9]))) + 3 * np.eye(k)[i % k]
X = (X - X.mean(axis=0)) / X.std(axis=0)
centres = X[:k].copy()
for _ in range(10):
    distances = ((X[:, None, :] - centres[None]) ** 2).sum(axis=2)
    labels = distances.argmin(axis=1)
    centres = np.array([X[labels == j].mean(axis=0) for j in range(k)])
print(np.bincount(labels), np.round(centres, 3), distances.min(1).sum())
