from components.data import values
from data.choices import Choices


def test_a_guess_that_is_only_shown_does_not_become_a_choice():
    showing = {"user": "A", "like": 4, "exclude_items": None}
    assert values.changed({}, showing, {"user": "A", "like": 3, "exclude_items": []}) == {"like": 3}


def test_choices_that_no_longer_apply_are_dropped():
    chosen = {"user": "A", "rating": "C", "like": 3, "exclude_items": ["Postage"]}
    assert values.changed(chosen, {}, {"table": "other.csv"}) == {"table": "other.csv", "exclude_items": ["Postage"]}
    assert values.changed(chosen, {}, {"item": "A"}) == {"item": "A", "rating": "C", "like": 3}


def test_a_replacement_keeps_the_choices_but_not_the_period():
    earlier = {"wide": True, "scale": [1, 5], "exclude_users": ["7"], "until": "2024-01-31", "users": "list.csv"}
    assert values.to_choices(values.carried_over(earlier)) == Choices(wide=True, scale=(1, 5), exclude_users=("7",))


def test_values_of_the_wrong_type_are_ignored():
    assert values.to_choices({"like": "x", "ignore": "abc", "lowest": 1, "unknown": 1, "user": ""}) == Choices()
