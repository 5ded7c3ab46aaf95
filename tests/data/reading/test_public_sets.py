"""Known counts of public data sets."""

import pytest

from data.choices import Choices
from data.questions import Question
from data.reading import read_dataset, summary
from tests.tables import by_id


@pytest.mark.parametrize(
    ("path", "counts", "item", "name"),
    [
        ("ml-100k", [943, 1682, 100_000, "ratings"], "543", "Misérables, Les (1995)"),
        ("ml-1m", [6040, 3706, 1_000_209, "ratings"], "73", "Misérables, Les (1995)"),
        ("ml-latest-small", [610, 9724, 100_836, "ratings"], "73", "Misérables, Les (1995)"),
        ("filmtrust/ratings.txt", [1508, 2071, 35_494, "ratings"], "1", "1"),
        ("amazon-toys/rating.txt", [19_412, 11_924, 167_597, "ratings"], "0439893577", "0439893577"),
        ("lastfm-hetrec/user_artists.dat", [1892, 17_632, 92_834, "events"], "1", "MALICE MIZER"),
        ("uci-restaurant/rating_final.csv", [138, 130, 1161, "ratings"], "134999", "Kiku Cuernavaca"),
        ("online-retail/online-retail.csv.gz", [4322, 3642, 264_608, "events"], "21398", "RED POLKADOT COFFEE MUG"),
        ("ta-feng", [32_266, 23_812, 743_228, "events"], "4710199010372", "4710199010372"),
    ],
)
def test_read_with_no_choices(real_data, path, counts, item, name):
    dataset = read_dataset(real_data / path)
    facts = summary.as_json(dataset)
    assert [facts[each] for each in ("users", "items", "interactions", "kind")] == counts
    assert by_id(dataset.items, "name")[item] == name


@pytest.mark.parametrize(
    ("path", "answers", "pairs"),
    [("jester", {"wide": True, "not_rated": "99"}, 1_810_455), ("book-crossing-sample", {"not_rated": "0"}, 42_402)],
)
def test_read_after_questions(real_data, path, answers, pairs):
    given = {}
    for choice, answer in answers.items():
        with pytest.raises(Question) as asked:
            read_dataset(real_data / path, Choices(**given))
        assert (asked.value.choice, asked.value.answers[0].value) == (choice, answer)
        given[choice] = answer
    assert len(read_dataset(real_data / path, Choices(**given)).pairs) == pairs
