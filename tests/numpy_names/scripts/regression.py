"""Econometrics: least squares with standard errors and a bootstrap."""

import numpy as np

n = 120
i = np.arange(n)
X = np.c_[np.ones(n), np.sin(i), i / n]
y = X @ [1.0, 2.0, -3.0] + 0.3 * np.cos(i**2)
beta, rss, rank, _ = np.linalg.lstsq(X, y, rcond=None)
errors = np.sqrt(np.diag(rss[0] / (n - rank) * np.linalg.inv(X.T @ X)))
for name, b, e in zip(["const", "cycle", "trend"], beta, errors, strict=True):
    print(f"{name:>6} {b:8.4f} {e:8.4f} {'*' if abs(b / e) > 2 else ''}")
np.random.seed(0)
draws = [np.random.choice(n, n) for _ in range(200)]
fits = np.array([np.linalg.solve(X[d].T.dot(X[d]), X[d].T @ y[d]) for d in draws])
print(np.all(np.abs(fits.std(0) / errors - 1) < 0.3), np.linalg.cond(X))
