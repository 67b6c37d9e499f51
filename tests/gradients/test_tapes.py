"""What a tape follows, what it refuses, and what it costs."""

import threading
from dataclasses import dataclass

import cudavec as cv
import numpy as np
import pytest


def vector(*values):
    return cv.asarray(values, dtype=cv.float64)


def test_structures_and_further_results():
    @dataclass
    class Model:
        layers: list
        scale: float

    model = Model([{"w": vector(1, 2)}, (vector(3),)], 2.0)

    def loss(m, x, *, power):
        return m.scale * cv.sum(m.layers[0]["w"] ** power * x), "more", x

    x = vector(5, 7)
    value, found, more, same = cv.value_and_grad(loss)(model, x, power=2)
    assert (float(value), more, same, found.scale) == (66, "more", x, None)
    named = {name: g.tolist() for name, g in cv.named_arrays(found).items()}
    assert named == {"layers.0.w": [20, 56], "layers.1.0": [0]}


def test_only_the_first_argument_is_followed():
    x = vector(3, 4)
    assert cv.grad(lambda a, b: cv.sum(a * b * x))(x, x).tolist() == [9, 16]
    assert [g.tolist() for g in cv.grad(lambda p: cv.sum(p[0] - 2 * p[1]))([x, x])] == [
        [1, 1],
        [-2, -2],
    ]
    wide = cv.broadcast_to(x, (2, 2))
    assert cv.grad(lambda a: a[1, 0] * 2)(wide).tolist() == [[0, 0], [2, 0]]
    assert cv.grad(lambda a: cv.sum(a * cv.detach(a) * float(a[0])))(x).tolist() == [9, 12]


def test_gradients_are_arrays_of_their_own():
    weight = vector(1, 2)
    a, b = cv.vjp(lambda p: p[0] + p[1], [vector(0, 0), vector(0, 0)])[1](weight)
    a += 1
    assert (a.tolist(), b.tolist(), weight.tolist()) == ([2, 3], [1, 2], [1, 2])


def test_nested_tapes_keep_apart():
    assert float(cv.grad(lambda x: x * cv.grad(lambda y: x + y)(1.0))(1.0)) == 1
    assert float(cv.grad(cv.grad(cv.grad(lambda x: x**5)))(2.0)) == 240

    def after_inner_steps(x):
        y = x * 1
        for _ in range(2):
            y -= 0.25 * cv.grad(lambda it: it * it)(y)
        return y * y

    assert float(cv.grad(after_inner_steps)(3.0)) == 2 * 3 / 16


def test_later_writes_spoil_no_saved_value():
    x, other = vector(1, 2), vector(3, 4)
    shared = np.array([5.0, 6.0])
    borrowed = cv.from_dlpack(shared)
    y, pull = cv.vjp(lambda it: cv.exp(it * 0) * it * it * other * borrowed.to_device(x.device), x)
    for array in (x, other, y):
        array[0] = 100
    shared[:] = 0
    assert pull(1).tolist() == [30, 96] and pull(vector(2, 0)).tolist() == [60, 0]

    def twice(it):
        a = cv.stack([it, it]) * 1
        y = a[:, 1] ** 3
        a[0] = 0
        return cv.sum(y)

    assert cv.grad(lambda it: cv.sum(cv.grad(twice)(it)))(vector(1, 2)).tolist() == [0, 24]


def write_to_argument(x):
    x[0] = 1


def write_to_borrowed(x):
    cv.from_dlpack(np.zeros(2))[...] = x


def on_another_thread(x):
    errors = []

    def work():
        try:
            cv.grad(lambda y: y * x[0])(1.0)
        except NotImplementedError as error:
            errors.append(error)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    raise errors[0]


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        (write_to_argument, "a write to an argument"),
        (write_to_borrowed, "borrowed memory"),
        (lambda x: (x + 1).__dlpack__(), "borrowing"),
        (lambda x: cv.sum(cv.unique_values(x)), "cv_unique has no gradient"),
        (lambda x: cv.sum(cv.linalg.qr(x[:, None], mode="complete")[0]), "cv_qr has no gradient"),
        (lambda x: cv.sum(cv.as_strided(x, (3,), (8,))), "reaches outside"),
        (on_another_thread, "another thread"),
        (lambda x: x, "one real float"),
        (lambda x: float(x[0]), "not float"),
        (lambda x: 1 / 0, "division by zero"),
    ],
)
def test_errors_name_the_cause_and_leave_no_tape(f, cause):
    x = vector(1, 2, 3)[:2]
    with pytest.raises((NotImplementedError, TypeError, ZeroDivisionError), match=cause):
        cv.grad(f)(x)
    x[0] = 5
    assert cv.grad(lambda it: cv.sum(it * it))(x).tolist() == [10, 4]


def test_an_operation_without_a_rule_may_lie_off_the_path():
    found, distinct = cv.grad(lambda x: (cv.sum(x), cv.unique_values(x)))(vector(2, 2))
    assert (found.tolist(), distinct.tolist()) == ([1, 1], [2])
    with pytest.raises(TypeError, match="float or complex"):
        cv.grad(cv.sum)(cv.arange(2))


def test_custom_gradients():
    def rule(g, y, x, options):
        return g * y * options["k"], None

    exponential = cv.custom_gradient(lambda x, options: cv.exp(x * float(options["k"])), rule)
    options = {"k": cv.asarray(2.0)}
    assert float(exponential(cv.asarray(0.0), options)) == 1
    assert float(cv.grad(cv.grad(exponential))(0.0, options)) == 4
    with pytest.raises(ValueError, match="no gradient for its array number 2"):
        cv.grad(lambda k: exponential(cv.asarray(0.0), {"k": k}))(2.0)
    with pytest.raises(KeyError, match="own"):
        cv.grad(cv.custom_gradient(cv.sin, lambda *_: {}["own"]))(1.0)
    with pytest.raises(ValueError, match="of shape"):
        cv.grad(cv.custom_gradient(cv.sin, lambda *_: vector(1, 2)))(1.0)
    with pytest.raises(NotImplementedError, match="not among its arguments"):
        cv.grad(lambda x: cv.custom_gradient(lambda y: x * y, rule)(x))(1.0)


def test_a_long_tape_fuses_and_gives_its_memory_back():
    def chain(x):
        for _ in range(500):
            x = cv.sin(x) + 0.001
        return cv.sum(x)

    x = cv.linspace(0.1, 1, 1000)
    cv.eval(x)
    before, launches = cv.memory_in_use(), cv.read_counter("launches")
    found = cv.grad(chain)(x).tolist()
    assert cv.read_counter("launches") - launches < 200 and cv.memory_in_use() == before
    value, slope = np.linspace(0.1, 1, 1000), 1
    for _ in range(500):
        value, slope = np.sin(value) + 0.001, slope * np.cos(value)
    np.testing.assert_allclose(found, slope, 1e-10)


def test_parameters_are_not_copied():
    w, x = cv.rand((1000, 1000)), cv.rand((16, 1000))
    cv.eval(w, x)
    before = cv.memory_in_use()
    cv.reset_memory_peak()
    cv.eval(cv.grad(lambda it: cv.sum(cv.tanh(x @ it)))(w))
    assert cv.memory_peak() - before < 1.2 * w.nbytes
