import pytest
from harness import HERE, listed_names, lua


@pytest.mark.parametrize(("file", "names"), listed_names().items())
def test_listed_names_exist_and_have_a_test_file(file, names):
    assert (HERE / file).is_file()
    assert [name for name in names if lua("type(cv[name])", name=name) != "function"] == []
