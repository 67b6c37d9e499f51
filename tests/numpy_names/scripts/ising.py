"""Statistical physics: a cold magnet orders, and a hot one does not."""

import numpy as np

rng = np.random.default_rng(1)
black = np.add.outer(np.arange(24), np.arange(24)) % 2 == 0
for temperature in (1.2, 6.0):
    spins = rng.choice([-1, 1], size=black.shape, p=[0.2, 0.8])
    history = []
    for _ in range(60):
        for colour in (black, ~black):
            field = sum(np.roll(spins, step, axis) for step in (1, -1) for axis in (0, 1))
            flips = colour & (rng.random(spins.shape) < np.exp(-2 * spins * field / temperature))
            spins[flips] *= -1
        history.append(spins.mean())
    print(temperature, "ordered" if np.mean(np.abs(history[30:])) > 0.5 else "disordered")
