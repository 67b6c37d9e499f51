"""Finance: an option by Monte Carlo and by a binomial tree."""

import numpy as np

SCALE = 1
spot, strike, rate, sigma, steps, paths = 100, 105, 0.03, 0.2, 16, 40_000 * SCALE
rng = np.random.default_rng(42)
dt = 1 / steps
shocks = (rate - sigma**2 / 2) * dt + sigma * np.sqrt(dt) * rng.standard_normal((paths, steps))
prices = spot * np.exp(np.cumsum(shocks, axis=1))
payoff = np.exp(-rate) * np.maximum(prices[:, -1] - strike, 0)
up = np.exp(sigma * np.sqrt(1 / 100))
p = (np.exp(rate / 100) - 1 / up) / (up - 1 / up)
values = np.maximum(spot * up ** np.arange(-100, 101, 2) - strike, 0)
while len(values) > 1:
    values = np.exp(-rate / 100) * (p * values[1:] + (1 - p) * values[:-1])
error = payoff.std(ddof=1) / np.sqrt(paths)
print("tree", values[0], "agrees:", abs(payoff.mean() - values[0]) < 4 * error + 0.02)
worst_loss = 1 - prices.min(axis=1) / spot
print("worst loss", round(float(np.percentile(worst_loss, 95)), 1))
