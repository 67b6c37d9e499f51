"""Astronomy: stars on a spiral, by leapfrog steps."""

import numpy as np

SCALE = 1
n = 30 * SCALE
k = np.arange(n)
r = np.sqrt((k + 1) / n)
pos = np.column_stack([r * np.cos(2.4 * k), r * np.sin(2.4 * k), 0.1 * np.sin(k)])
vel = np.cross([0, 0, 0.7], pos)
mass = np.full(n, 1 / n)


def acceleration(pos):
    d = pos[np.newaxis] - pos[:, np.newaxis]
    inverse_cube = (np.sum(d**2, axis=-1) + 0.01) ** -1.5
    return (d * (mass * inverse_cube)[..., None]).sum(axis=1)


dt, acc = 0.01, acceleration(pos)
for _ in range(20):
    vel += 0.5 * dt * acc
    pos += dt * vel
    acc = acceleration(pos)
    vel += 0.5 * dt * acc
print("kinetic", 0.5 * np.sum(mass * np.einsum("ij,ij->i", vel, vel)))
print("half-mass radius", np.median(np.linalg.norm(pos - np.average(pos, 0, mass), axis=1)))
