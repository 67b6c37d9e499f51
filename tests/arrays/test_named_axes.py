"""Names follow their axes."""

import pytest
from harness import expect, fails, lua
from samples import numbered

X = numbered((2, 3, 4))
NAMED = 'x = x:rename("n", "h", "w"); '
NAMES = {
    "x + 1": "n h w",
    "x:exp():float()": "n h w",
    "x:clone()": "n h w",
    "x * cv.ones{3, 1}": "n h w",
    "cv.ones{5, 2, 3, 4} * x[1][1]": "- - - w",
    'x:rename("n", "", "") + x:rename("", "", "w")': "n - w",
    "x:gt(2):where(x, 0)": "n h w",
    "x:add_(1)": "n h w",
    "x[2]": "h w",
    "x[{{}, 1, {2, 3}}]": "n w",
    "x[{cv.newaxis}]": "- n h w",
    'x:permute("w", "n", "h")': "w n h",
    'x:transpose("n", "w")': "w h n",
    "x:mT()": "n w h",
    "x:unsqueeze(2)": "n - h w",
    'x:narrow("h", 1, 1):squeeze()': "n w",
    'x:select("h", 2)': "n w",
    "x:expand{5, 2, 3, 4}": "- n h w",
    'x:split(2, "w")[2]': "n h w",
    'x:flatten("h", "w", "pixels")': "n pixels",
    'x:unflatten("w", {2, 2}, {"a", "b"})': "n h a b",
    'x:diagonal(0, "n", "w", "d")': "h d",
    'x:sum("h")': "n w",
    'x:mean({"n", "w"}, true)': "n h w",
    'x:var("n")': "h w",
    'x:norm(2, "w")': "n h",
    'x:logsumexp("w")': "n h",
    'select(2, x:max("h"))': "n w",
    "x:rename()": "- - -",
}


@pytest.mark.parametrize("code", NAMES)
def test_names_follow_their_axes(code):
    names = lua(f"{NAMED} return ({code}):names()", x=X)
    assert " ".join(name or "-" for name in names) == NAMES[code]


def test_a_name_serves_as_an_axis():
    expect(lua(NAMED + 'return x:sum{"w", 1}', x=X), X.sum((0, 2)))
    expect(lua(NAMED + 'return x:flip("h")', x=X), X[:, ::-1])
    expect(lua(NAMED + 'return x:argmax("n")', x=X), X.argmax(0) + 1)


def test_rename_gives_a_view_and_leaves_its_input_unnamed():
    names, after = lua('x:rename{"a", "b", "c"}:zero_(); return x:names(), x', x=X)
    assert names == ["", "", ""]
    expect(after, 0 * X)
    longest = "é" * 31 + "x"
    assert lua("x:rename(name):names()", x=X[0, 0], name=longest) == [longest]


def test_errors_name_the_cause():
    fails(NAMED + 'x:sum("depth")', "depth", x=X)
    fails('x:rename("rows", "other", "rows")', "rows", x=X)
    fails('x:rename("a", "b")', "2", "3", x=X)
    fails("x:rename(name)", "63", x=X[0, 0], name="x" * 64)
    fails('return x:rename("left") + x:rename("right")', "left", "right", x=X[0, 0])
    fails('return x:rename("same", "") + x:rename("", "same")', "same", x=X[0])
    fails(NAMED + 'x:flatten("h", "w", "n")', "n", x=X)
