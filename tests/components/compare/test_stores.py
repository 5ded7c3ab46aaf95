import pytest

from components.compare.stores import offer

STATE = {"run": "key", "has": ["a"], "coming": ["b"], "edit": True}


def test_nothing_is_offered_once_the_artifacts_are_there():
    assert offer(STATE, ["a"], "") is None


@pytest.mark.parametrize(
    ("state", "artifacts", "words", "button"),
    [
        (STATE, ["a", "b"], "On its way", False),
        (STATE, ["a", "c"], '{"compare-wanted": ["c"]}', True),
        (STATE | {"edit": False}, ["c"], "Ask an editor", False),
    ],
)
def test_only_editors_are_offered_what_is_missing_and_not_on_its_way(state, artifacts, words, button):
    shown = str(offer(state, artifacts, "Purpose."))
    assert words in shown
    assert ("Button" in shown) == button
