"""An open page, while the connection, the server or the store changes under it."""

from playwright.sync_api import expect

from server.accounts import Accounts

PASSWORD = "correct horse battery"
LOST = "body.disconnected"


def test_training_is_followed_through_an_outage_and_a_restart(serve, home, sabotage, page, problems):
    server = serve(home, **sabotage.settings)
    page.goto(f"{server.url}?view=data")
    page.get_by_text("Expert settings").click()
    page.get_by_label("Seed").fill("7")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#training-curve .js-line")).to_be_attached()

    page.context.set_offline(True)
    page.wait_for_selector(LOST)
    page.locator("#training-cancel button").click()
    expect(page.get_by_text("may not have been done")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator(LOST)).to_have_count(0)

    server.process.terminate()
    server.process.wait()
    page.wait_for_selector(LOST)
    sabotage.order("copy")
    serve(home, port=server.port, **sabotage.settings)
    expect(page.locator("#map .overlay .label").first).to_be_attached()
    expect(page.locator("#training")).to_be_hidden()
    expect(page.locator("#training-trouble")).to_be_empty()
    assert all("net::ERR" in problem for problem in problems)
    problems.clear()


def test_the_preview_is_drawn_once_the_connection_returns(shared_server, page, problems):
    page.goto(f"{shared_server.url}?view=data")
    page.route("**/_dash-update-component*", lambda route: route.abort() if is_preview(route) else route.continue_())
    rows = "".join(f"u{user},i{item},5\n" for user in range(30) for item in range(user % 5, 12))
    with page.expect_file_chooser() as chooser:
        page.locator(".dropzone").click()
    chooser.value.set_files({"name": "a.csv", "mimeType": "text/csv", "buffer": f"user,item,rating\n{rows}".encode()})
    page.wait_for_selector(LOST)
    page.unroute_all()
    expect(page.locator("#preview-confirm")).to_be_enabled()
    expect(page.locator("#preview .mantine-LoadingOverlay-root")).to_have_count(0)
    assert all("net::ERR" in problem for problem in problems)
    problems.clear()


def is_preview(route):
    return "preview-body" in route.request.post_data_json["output"]


def test_other_tabs_follow_a_rename_and_a_delete_and_a_refusal_is_explained(serve, home, store, new_page, problems):
    accounts = Accounts(store)
    accounts.add("ed", PASSWORD, "editor")
    server, library, explore = serve(home), new_page(), new_page()
    for page, query in ((library, "?view=data"), (explore, "")):
        page.request.post(
            f"{server.url}login", form={"name": "ed", "password": PASSWORD}, headers={"User-Agent": "a script"}
        )
        page.goto(server.url + query)
    expect(explore.locator("#map .overlay .label").first).to_be_attached()

    library.get_by_role("button", name="Rename").click()
    library.get_by_label("New name").fill("Autumn")
    library.get_by_label("New name").press("Enter")
    for page in (library, explore):
        expect(page.locator(".dataset-name")).to_have_text("Autumn")

    accounts.add("vera", PASSWORD, "viewer")
    library.request.post(
        f"{server.url}login", form={"name": "vera", "password": PASSWORD}, headers={"User-Agent": "a script"}
    )
    library.get_by_role("button", name="Train", exact=True).click()
    expect(library.get_by_text("Ask an editor to do this")).to_be_visible()

    store.delete_dataset(store.datasets()[0].id)
    expect(library.locator("#data-list")).to_have_text("None yet.")
    expect(explore.locator("#map-message")).to_contain_text("no longer stored")
    expect(explore.locator(".dataset-name")).to_have_count(0)
    assert all("403" in problem or "Callback error" in problem for problem in problems), problems
    problems.clear()
