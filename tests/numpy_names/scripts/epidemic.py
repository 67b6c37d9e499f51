"""Epidemiology: a SIR model by Runge and Kutta's steps."""

import numpy as np


def slope(y, beta=0.3, gamma=0.1):
    s, i, _ = y
    return np.array([-beta * s * i, beta * s * i - gamma * i, gamma * i])


t = np.arange(0, 160.5, 1.0)
y = np.zeros((len(t), 3))
y[0] = [0.999, 0.001, 0]
for n in range(len(t) - 1):
    h = t[n + 1] - t[n]
    a = slope(y[n])
    b = slope(y[n] + h / 2 * a)
    c = slope(y[n] + h / 2 * b)
    y[n + 1] = y[n] + h / 6 * (a + 2 * b + 2 * c + slope(y[n] + h * c))
S, infected, R = y.T
print("peak on day", int(t[infected.argmax()]), "final size", R[-1], np.allclose(y.sum(1), 1))
print("growth", np.polyfit(t[:15], np.log(infected[:15]), 1)[0], np.interp(0.5, R, t))
