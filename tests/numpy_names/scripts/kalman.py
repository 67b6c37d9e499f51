"""Control: a Kalman filter follows a falling body."""

import numpy as np

dt = 0.1
F, H = np.array([[1, dt], [0, 1]]), np.array([[1.0, 0.0]])
t = dt * np.arange(1, 41)
truth = 100 - 4.9 * t**2
x, P, track = np.array([95.0, 0.0]), 10 * np.identity(2), []
for z in truth + np.sin(40 * t):
    x, P = F @ x + np.array([-4.9 * dt**2, -9.8 * dt]), F @ P @ F.T + np.diag([1e-4, 1e-3])
    gain = P @ H.T @ np.linalg.inv(H @ P @ H.T + 0.5)
    x = x + (gain * (z - H @ x)).flatten()
    P = (np.eye(2) - gain @ H) @ P
    track.append(x.copy())
print(np.sqrt(np.square(np.vstack(track)[:, 0] - truth).mean()), np.linalg.det(P))
print(np.sort(np.abs(np.linalg.eigvals(F - gain @ H))), np.sort(np.roots([1, 3, 2])))
