import pytest

from tests.fuzz.mangling import mangled_text
from tests.fuzz.running import fuzz
from tests.fuzz.text_targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_mangled_text_is_read_or_refused(name):
    check, examples, fragments, cost = TARGETS[name]
    assert set(fuzz(name, mangled_text(examples, fragments), check, cost=cost)) - {"refused"}
