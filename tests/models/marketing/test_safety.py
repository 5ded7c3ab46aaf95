"""Nobody who may not be contacted, and nothing that is out of stock, is in a list."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cli
from data.errors import DataError
from models import outreach
from models.analysis.customers import contacts, habits
from models.analysis.groups.groups import Filters, GroupSelection, Overdue, Segment
from models.analysis.marketing import campaign_spec, campaigns
from models.analysis.selection import ItemSelection, UserSelection
from tests import handmade
from tests.exporting import exported
from tests.panels import lit, panel, text


def ids(run, mask, side="users"):
    return set(getattr(run.dataset, side)["id"][mask])


def upload(store, run, folder, content):
    (folder / "list.csv").write_text(content)
    return outreach.add_to_do_not_contact(store, run, folder / "list.csv")


def test_no_list_on_the_page_has_someone_who_declined(reopen):
    run = reopen()
    declined, spec = ids(run, run.dataset.declined), campaign_spec.start(run, [5]).changed(size=100)
    lists = [
        exported(run, "audience", spec),
        exported(run, "prospects", ItemSelection(row=5)),
        exported(run, "mailing-offers"),
        exported(run, "overdue"),
    ]
    assert all(len(each) and not declined & set(each["id"]) for each in lists)
    assert all((each["email"] == each["id"] + "@example.com").all() for each in lists)
    assert not run.dataset.declined[lit(run, spec)["Its audience"]].any()
    with pytest.raises(DataError, match="may not be contacted"):
        exported(run, "offers", UserSelection(row=0))


def test_an_old_link_leaves_out_who_has_declined_since(reopen):
    run = reopen()
    newer = replace(run.dataset, contacts=run.dataset.contacts.assign(consent=pd.array(run.dataset.users.index != 1)))
    allowed = contacts.allowed(replace(run, current_dataset=lambda: newer))
    assert allowed[:4].tolist() == [False, False, True, False]


def test_they_stay_in_groups_where_they_are_marked_and_have_no_email(reopen):
    run = reopen()
    table = exported(run, "members", GroupSelection(group=Filters(filters={})))
    assert (table["may contact"] == "no").tolist() == table["email"].isna().tolist() == run.dataset.declined.tolist()


def test_each_list_says_how_many_it_left_out(reopen):
    run = reopen()
    careless = replace(
        run, dataset=replace(run.dataset, contacts=run.dataset.contacts[:0]), current_dataset=lambda: None
    )
    ranking = campaigns.plan(careless, [5], 10**6).audience["user"].to_numpy()
    campaign = campaigns.plan(run, [5], 100)
    assert campaign.audience["user"].tolist() == ranking[~run.dataset.declined[ranking]][:100].tolist()
    passed_over = ranking.tolist().index(campaign.audience["user"].iat[-1]) + 1 - 100
    assert f"Left out: {passed_over} customers" in text(panel(run, campaign_spec.start(run, [5]).changed(size=100)))
    late = len(habits.overdue(careless)) - len(habits.overdue(run))
    assert late and f"Left out: {late} customers" in text(panel(run, GroupSelection(group=Overdue())))


def test_the_commands_leave_them_out_and_say_so(reopen, tmp_path, capsys):
    run, out = reopen(), tmp_path / "list.parquet"
    cli.main(["offers", "Shop", "--out", str(out)])
    offers = pd.read_parquet(out)
    assert set(offers["user"]) == ids(run, ~run.dataset.declined)
    assert not set(offers["item"]) & ids(run, run.dataset.unavailable, "items")
    assert f"Left out: {run.dataset.declined.sum()} customers" in capsys.readouterr().err
    out.unlink()
    cli.main(["audience", "Shop", "--out", str(out), "--item", run.dataset.items["id"][5], "--size", "9999"])
    assert set(pd.read_parquet(out)["user"]) == ids(run, ~run.dataset.declined)
    assert "Left out" in capsys.readouterr().err


def test_offers_for_a_group_have_a_row_for_each_customer(reopen):
    run, group = reopen(), Segment(segment=0)
    table = exported(run, "mailing-offers", GroupSelection(group=group))
    assert sorted(table["id"]) == sorted(ids(run, group.mask(run) & ~run.dataset.declined))
    offered = table.filter(regex=r"offer \d id")
    assert (offered.nunique(axis=1) == 5).all() and (table["offer 1 chance"] >= table["offer 5 chance"]).all()
    assert not offered.isin(ids(run, run.dataset.unavailable, "items")).any(axis=None)


def test_what_is_out_of_stock_is_in_a_campaign_only_by_name_and_with_a_warning(reopen):
    run = reopen()
    gone = int(run.dataset.unavailable.argmax())
    category = campaign_spec.start(run, []).changed(labels=[["Category", run.dataset.items["Category"][gone]]])
    assert gone not in campaign_spec.products(run, category)
    assert "Left out as out of stock" in text(panel(run, category))
    assert "Out of stock or discontinued" in text(panel(run, campaign_spec.start(run, [gone])))


def test_a_campaign_is_limited_to_a_group(reopen):
    run, group = reopen(), Segment(segment=0)
    campaign = campaign_spec.plan(run, campaign_spec.start(run, [5]).changed(within=group, size=9999))
    assert sorted(campaign.audience["user"]) == np.flatnonzero(group.mask(run) & ~run.dataset.declined).tolist()
    assert campaign.eligible == len(campaign.audience)


def test_products_of_the_same_name_are_told_apart(tmp_path):
    data = handmade.dataset(np.tri(3), items={"name": ["Mug", "MUG", "Jug"]})
    run = handmade.stored(tmp_path, data)
    assert [campaign_spec.product_name(run, row) for row in range(3)] == ["Mug (i0)", "MUG (i1)", "Jug"]


@pytest.mark.parametrize(
    "layout",
    [
        "{0}\n{1}\n",
        "{0},{1}\n",
        "Ada <{0}@example.com>\n{1}\n",
        "Customer ID\n{0}\n{1}\n",
        "Row;Kunde;Note\n1;{0};asked twice\n2;{1};\n",
        "Email Address,Rating\n{0}@EXAMPLE.com,2\n {1}@example.com,2\n",
    ],
)
def test_the_do_not_contact_list_takes_ids_or_emails_and_stores_no_email(store, reopen, tmp_path, layout):
    people = reopen().dataset.users["id"][[1, 2]]
    assert "2 customers" in upload(store, reopen(), tmp_path, layout.format(*people))
    assert np.flatnonzero(contacts.listed(reopen())).tolist() == [1, 2]
    assert not {1, 2} & set(campaigns.plan(reopen(), [5], 9999).audience["user"])
    assert "@" not in str(reopen().do_not_contact)


def test_the_list_only_grows_and_covers_those_who_come_later(store, reopen, tmp_path):
    first, second = reopen().dataset.users["id"][[1, 2]]
    upload(store, reopen(), tmp_path, f"{first}\nN1\n")
    upload(store, reopen(), tmp_path, f"{second}\nN2@example.com\n")
    run = reopen()
    users = pd.DataFrame({"id": [first, second, "N1", "n2@example.com", "N3"]})
    assert contacts.listed(replace(run, dataset=replace(run.dataset, users=users))).tolist() == [True] * 4 + [False]
    outreach.clear_do_not_contact(store, run)
    assert not contacts.listed(reopen()).any()


def test_a_list_that_would_protect_nobody_is_refused(store, reopen, tmp_path):
    run = reopen()
    with pytest.raises(DataError, match="no id of anyone"):
        upload(store, run, tmp_path, "Name\nAda\n")
    without_emails = replace(run, dataset=replace(run.dataset, contacts=run.dataset.contacts[:0]))
    with pytest.raises(DataError, match="keeps none"):
        upload(store, without_emails, tmp_path, "ada@example.com\n")
    mixed = f"ada@example.com\n{run.dataset.users['id'][1]}\n"
    assert "emails cannot be matched" in upload(store, without_emails, tmp_path, mixed)


def test_nobody_is_mailed_while_the_list_is_damaged(store, reopen, tmp_path):
    upload(store, reopen(), tmp_path, reopen().dataset.users["id"][1])
    next(store.records.folder.glob("*-do-not-contact.json")).write_text("{")
    assert exported(reopen(), "mailing-offers").empty
    assert "list is damaged" in text(panel(reopen(), campaign_spec.start(reopen(), [5])))
