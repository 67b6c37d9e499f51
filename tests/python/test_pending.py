"""A pending array never costs much: not memory, not a write's time, and not an honest clock."""

import cudavec as cv
import numpy as np
import pytest

MIB = 2**20


@pytest.fixture
def limit():
    cv.set_memory_limit(cv.memory_in_use() + 32 * MIB)
    yield
    cv.set_memory_limit(0)


def stored(x):
    cv.eval(x)
    return x


SMALL_RESULTS = {
    "copy": lambda x: cv.asarray(x[:8, :8], copy=True),
    "crop": lambda x: x[:8, :8] * 1,
    "crop of a pending array": lambda x: (x * 1)[:8, :8] + 0,
    "gather": lambda x: x[cv.asarray([1, 2])],
    "mean": cv.mean,
    "maximum of fours": lambda x: cv.max(cv.reshape(x, (-1, 4))[:64], axis=1),
}


@pytest.mark.parametrize("stored_first", [True, False])
@pytest.mark.parametrize("name", SMALL_RESULTS)
def test_small_results_do_not_pin_their_sources(limit, name, stored_first):
    kept = []
    for i in range(100):
        big = cv.full((256, 512), float(i))
        kept.append(SMALL_RESULTS[name](stored(big) if stored_first else big))
        cv.eval(big)
    assert [float(cv.max(x)) for x in kept] == list(range(100))


def test_what_they_pin_is_bounded_without_a_limit():
    used, history = cv.memory_in_use(), []
    cv.reset_memory_peak()
    for i in range(100):
        history.append(cv.sum(stored(cv.full(2**19, float(i)))))
    assert cv.memory_peak() - used < 80 * MIB
    cv.trim_memory()
    assert cv.memory_in_use() - used < MIB and float(history[-1]) == 99 * 2**19


def test_they_are_stored_before_memory_is_refused(limit):
    total = cv.sum(stored(cv.ones(20 * MIB, dtype=cv.uint8)))
    assert stored(cv.zeros(20 * MIB, dtype=cv.uint8)).size == int(total)


def test_a_write_stores_a_reduction_and_copies_nothing():
    x = stored(cv.ones(2**18))
    spread = cv.var(x * 2 + cv.arange(2**18) % 2)
    cv.reset_memory_peak()
    x += 1
    assert not cv.is_pending(spread) and cv.memory_peak() - cv.memory_in_use() < x.nbytes / 8
    assert float(spread) == 0.25


def test_sync_completes_reductions_and_joins_but_nothing_else():
    x = stored(cv.ones((50, 40)))
    owed = [cv.sum(x), cv.mean(x, axis=0), cv.concat([x, x]), cv.softmax(x), cv.argmax(x)]
    plain, inner, consumed = x + 1, cv.sum(x, axis=1), cv.stack([x, x])
    outer = cv.max(cv.stack([inner, inner]))
    cv.eval(consumed * 2)
    cv.sync()
    assert not any(map(cv.is_pending, [*owed, outer]))
    assert cv.is_pending(plain) and cv.is_pending(consumed)


@pytest.mark.parametrize("key", [lambda i: (i, 0), lambda i: i, lambda i: (slice(None), i)])
def test_a_write_copies_only_for_the_readers_that_it_meets(key):
    count = 300
    model = np.arange(count * count, dtype="float64").reshape(count, count)
    x = stored(cv.asarray(model, copy=True))
    readers = [x[key(i)] + 1 for i in range(count)]
    allocations = cv.read_counter("allocations")
    for i in np.random.default_rng(0).permutation(count)[:200].tolist():
        x[key(i)] = -1
    assert cv.read_counter("allocations") == allocations + 200
    x[:] = -2
    for i, reader in enumerate(readers):
        np.testing.assert_array_equal(np.asarray(reader), model[key(i)] + 1)


def test_many_readers_of_one_part_share_a_copy():
    x = stored(cv.arange(10_000))
    readers = [x[i] + 1 for i in range(1000, 1500)]
    used = cv.memory_in_use()
    x[500:2000] = 0
    assert cv.memory_in_use() - used <= 500 * 8 + 256
    assert [int(reader) for reader in readers] == list(range(1001, 1501))


def launches_of(work):
    before = cv.read_counter("launches")
    work()
    return cv.read_counter("launches") - before


def test_positions_are_checked_once_until_they_are_written():
    x, places = cv.arange(10.0), cv.asarray([1, 7, 3])
    cv.eval(x)
    assert launches_of(lambda: x[places]) > 0
    assert launches_of(lambda: (x[places], x[places + 2], cv.take(x, places[1:] - 1))) == 0
    with pytest.raises(IndexError, match="position 10"):
        x[places + 3]
    with pytest.raises(IndexError, match="position 7"):
        x[:5][places]
    assert x[:5][places[::2]].tolist() == [1, 3]
    places[1] = 12
    with pytest.raises(IndexError, match="position 12"):
        x[places]


def test_positions_that_wrap_or_are_lent_are_checked_again():
    x, narrow = cv.arange(200.0), cv.asarray([100, 127], dtype=cv.int8)
    x[narrow]
    assert x[narrow + 1].tolist() == [101, 72]
    with pytest.raises(IndexError, match="position -128"):
        x[:127][narrow + 1]
    host = cv.asarray([1, 2], device="cpu")
    table = x.to_device("cpu")
    table[host]
    np.from_dlpack(host)[0] = 500
    with pytest.raises(IndexError, match="position 500"):
        table[host]
