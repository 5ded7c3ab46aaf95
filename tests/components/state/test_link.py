import json
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from components.state.link import VIEWS, Link, decode, encode

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
numbers = st.floats(-1e9, 1e9)
rows = st.integers(0, 10**7)
groups = st.one_of(
    st.fixed_dictionaries({"segment": rows}),
    st.fixed_dictionaries({"outline": st.lists(st.lists(numbers, min_size=2, max_size=2), min_size=3, max_size=8)}),
    st.fixed_dictionaries({"filters": st.dictionaries(st.text(), st.lists(st.text(), max_size=3), max_size=3)}),
)
campaigns = st.fixed_dictionaries(
    {
        "kind": st.just("campaign"),
        "items": st.lists(rows, max_size=3),
        "labels": st.lists(st.lists(st.text(), min_size=2, max_size=2), max_size=2),
        "area": st.none() | groups.filter(lambda group: "outline" in group),
        "size": st.integers(1, 10**6),
        "new_only": st.booleans(),
        "control": st.sampled_from([0, 0.1]),
    }
)
selections = st.one_of(
    campaigns,
    st.none(),
    st.fixed_dictionaries({"kind": st.sampled_from(["item", "user"]), "row": rows}),
    st.fixed_dictionaries({"kind": st.just("group"), "group": groups, "versus": st.none() | groups}),
)
links = st.builds(
    lambda **fields: Link(**fields),
    view=st.sampled_from(VIEWS),
    run=st.none() | st.text(),
    selection=selections,
    colour=st.text(),
    highlight=st.none() | st.text(),
    dims=st.sampled_from([2, 3]),
    hidden=st.lists(st.sampled_from(["users", "items"]), max_size=1),
    nu=st.none() | numbers,
    grow=st.booleans(),
    large=st.booleans(),
    tab=st.sampled_from(["similar", "basket", "fans"]),
    sheet=st.none() | st.sampled_from(["segments", "demographics", "comparison"]),
    split=st.none() | st.text(),
    shade=st.sampled_from(["density", "lift"]),
    even=st.booleans(),
    zoom=st.none() | st.lists(numbers, min_size=4, max_size=4) | st.lists(numbers, min_size=9, max_size=9),
)


@seeded
@given(links)
def test_any_view_survives_its_link(link):
    assert decode("?" + encode(link)) == (link, True)


@seeded
@given(links, st.integers(0, 300), st.text(max_size=5))
def test_a_link_that_was_cut_short_still_gives_a_view_that_can_be_linked(link, length, tail):
    found, _ = decode(encode(link)[:length] + tail)
    assert decode(encode(found)) == (found, True)


def test_the_usual_link_is_short_and_readable():
    link = Link(run="ab12", selection={"kind": "item", "row": 7}, colour="users:Gender", nu=0.5)
    assert encode(link) == "run=ab12&colour=users:Gender&nu=0.5&item=7"


@pytest.mark.parametrize(
    "part", ["item=-1", "user=true", "dims=4", "nu=NaN", "zoom=[1,2]", "view=x", "hidden=[[]]", 'selection={"kind":1}']
)
def test_a_bad_part_is_reported_and_the_rest_is_kept(part):
    assert decode(f"run=ab12&{part}") == (Link(run="ab12"), False)


def test_parameters_added_by_a_mail_program_are_ignored():
    assert decode("run=ab12&utm_source=mail") == (Link(run="ab12"), True)


@pytest.mark.parametrize(
    "selection",
    [
        '{"kind":"group","group":{"segment":2},"versus":null}',
        '{"kind":"group","group":{"overdue":true},"versus":{"saved":"0a1b"}}',
        '{"kind":"group","group":{"moved":[0,1],"between":["update"]},"versus":{"filters":{"Age":["18–24"]}}}',
        '{"kind":"campaign","items":[3],"labels":[["Genre","War"]],"area":{"outline":[[0,0],[1.5,0],[1,1]]},'
        '"size":30,"new_only":true,"control":0}',
    ],
)
def test_the_selections_of_earlier_releases_are_read_whole(selection):
    link, whole = decode(urlencode({"selection": selection}))
    assert whole and link.selection.to_json().items() >= json.loads(selection).items()
