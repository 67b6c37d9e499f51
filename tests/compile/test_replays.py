"""Many runs of one program, which on a GPU are CUDA graphs, while its memory moves about."""

import threading

import cudavec as cv
import numpy as np
import pytest

SIDE = 48


def kernels(x, state):
    state += cv.cumulative_sum(x, axis=1) * cv.rand(x.shape, dtype=x.dtype)
    order = cv.sort(state - cv.mean(state, axis=0))
    state[0] = x[1]
    state[1] = 0
    return order, cv.sum(order * x)


def vendors(x, state):
    y = cv.linear(x @ state, x, state[0], "relu")
    state[...] = cv.tanh(y)
    z = cv.conv2d(cv.reshape(y, (1, 3, 16, SIDE)), cv.reshape(x[:4, :27], (4, 3, 3, 3)))
    return z @ z.mT, cv.abs(cv.fft.fft(x)) @ y, cv.linalg.solve(x + SIDE * cv.eye(SIDE), y)


def history(f, seed):
    """Steady spells, and spells in which arguments move or results are kept."""
    rng = np.random.default_rng(seed)
    cv.manual_seed(seed)
    pool = cv.asarray(rng.random(SIDE * SIDE + 8, "float32"))
    state, kept, seen = cv.zeros((SIDE, SIDE), dtype=cv.float32), [], []
    for run in range(30):
        if run % 12 < 4:
            start = int(rng.integers(8))
            x = cv.reshape(pool[start : start + SIDE * SIDE], (SIDE, SIDE))
        if run % 7 == 6:
            kept.append(state * 2)
            cv.trim_memory()
        results = f(x, state)
        seen += [np.asarray(it).tobytes() for it in results]
        kept += results if run % 10 > 6 else []
        del results
    return seen + [np.asarray(it).tobytes() for it in [*kept, state]]


@pytest.mark.parametrize("f", [kernels, vendors])
def test_the_same_bits(f):
    assert history(cv.compile(f), 1) == history(f, 1)


def test_threads_share_a_program_while_others_wait():
    @cv.compile
    def step(x):
        x += cv.sort(x)[::-1] * 0 + 1
        return cv.sum(x)

    def count(totals):
        x = cv.zeros(5000, dtype=cv.int32)
        for _ in range(50):
            totals.append(step(x))
            cv.sync()

    lists = [[] for _ in range(4)]
    threads = [threading.Thread(target=count, args=[it]) for it in lists]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [[int(it) for it in totals] for totals in lists] == 4 * [[*range(5000, 250001, 5000)]]


def test_scratch_is_reserved_before_the_first_write():
    if str(cv.default_device()) == "cpu":
        pytest.skip("the CPU takes its scratch as it goes")
    x, counter = cv.rand(1 << 17), cv.zeros(1)

    @cv.compile
    def step():
        counter[...] += 1
        return cv.sort(x)

    step()
    limit, runs = cv.memory_limit(), 1
    try:
        for room in range(1, 16):
            cv.set_memory_limit(cv.memory_in_use() + room * x.nbytes // 4)
            try:
                step()
                runs += 1
            except MemoryError:
                pass
    finally:
        cv.set_memory_limit(limit)
    assert 1 < runs < 16 and float(counter[0]) == runs
