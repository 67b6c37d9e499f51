"""Neural networks: two layers learn a spiral."""

import numpy as np

np.random.seed(3)
r = np.tile(np.linspace(0.1, 1, 50), 3)
y = np.arange(3).repeat(50)
X = np.stack([r * np.sin(2.1 * y + 2 * r), r * np.cos(2.1 * y + 2 * r)], axis=1)
W1, b1, W2 = np.random.randn(2, 32), np.zeros((1, 32)), 0.1 * np.random.randn(32, 3)
for _ in range(300):
    hidden = np.maximum(0, X.dot(W1) + b1)
    scores = hidden @ W2
    p = np.exp(scores - scores.max(axis=1, keepdims=True))
    p /= p.sum(axis=1, keepdims=True)
    p[range(len(y)), y] -= 1
    back = p @ W2.T
    back[hidden <= 0] = 0
    for weights, slope in ((W2, hidden.T @ p), (W1, X.T @ back), (b1, back.sum(0))):
        weights -= 0.5 * slope / len(y)
print("learnt:", (scores.argmax(1) == y).mean() > 0.95)
