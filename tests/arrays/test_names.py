import pytest
from harness import HERE, listed_names, lua


@pytest.mark.parametrize(("file", "names"), listed_names().items())
def test_listed_names_exist_and_have_a_test_file(file, names):
    assert (HERE / file).is_file()
    assert [name for name in names if lua("type(cv[name])", name=name) != "function"] == []


@pytest.mark.parametrize("family", listed_names("required_names.txt"))
def test_required_names_exist_and_have_a_test_of_their_values(family):
    required = listed_names("required_names.txt")[family]
    tested = {name for names in listed_names().values() for name in names}
    assert required
    assert [name for name in required if lua("type(cv[name])", name=name) != "function"] == []
    assert [name for name in required if name not in tested] == []
