"""Training as a page shows it. The worker is real, and its models are held or made to fail on order."""

from playwright.sync_api import expect

from models.training.artifacts import FIRST

MAP = "#map .overlay .label"
CUT_OFF = """[...document.querySelectorAll("#header :is(h1, button, summary, .training-card, .mantine-Badge-label)")]
    .filter(each => {
        const {left, right} = each.getBoundingClientRect();
        return left < 0 || right > innerWidth || each.scrollWidth > each.clientWidth + 1;
    })"""


def test_a_job_is_followed_across_tabs_cancelled_failed_and_retried(serve, home, sabotage, page, new_page):
    server = serve(home, **sabotage.settings)
    page.goto(f"{server.url}?view=data")
    page.get_by_text("Expert settings").click()
    page.get_by_label("Seed").fill("7")
    with page.expect_request(lambda request: "cacheKey" in request.url):  # the page follows its background callback
        page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#training-stage")).to_have_text("Finding similar items")
    expect(page.locator("#training-bar")).not_to_have_attribute("value", "0")
    expect(page.locator("#training-curve .js-line")).to_be_attached()
    for width in (390, 1024, 1280):
        page.set_viewport_size({"width": width, "height": 768})
        page.wait_for_function(f"{CUT_OFF}.length === 0")

    other = new_page()
    other.goto(f"{server.url}?view=data")
    other.locator("#training-cancel button").click()
    expect(page.locator("#training")).to_be_hidden()
    expect(page.locator("#map-message")).to_contain_text("has not been trained")

    sabotage.order("be killed")
    other.close()
    address = page.url
    page.reload()
    page.get_by_role("button", name="Train this map").click()
    expect(page.locator("#training-trouble")).to_contain_text("stopped unexpectedly")
    strip, views = (page.locator(each).bounding_box() for each in ("#training-trouble", "#shell > main"))
    assert strip["y"] + strip["height"] <= views["y"]
    sabotage.order("copy")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(MAP).first).to_be_attached()
    expect(page.locator("#training")).to_be_hidden()
    assert page.url == address


def test_a_damaged_run_is_mended_and_a_deleted_one_explained(serve, home, sabotage, run, page, problems):
    (home / "runs" / run.key / FIRST[1] / "users.npy").write_bytes(b"")
    with serve(home, **sabotage.settings) as server:
        sabotage.order("copy")
        page.goto(server.url)
        expect(page.locator("#training-trouble")).to_contain_text("damaged")
        page.locator("#training-trouble").get_by_role("button", name="Train again").click()
        expect(page.locator(MAP).first).to_be_attached()
        expect(page.locator("#panel .panel-title")).to_be_visible()

        expect(page.locator("#training")).to_be_hidden()
        page.get_by_role("tab", name="Data").click()
        page.locator(".training-run").get_by_role("button", name="Delete", exact=True).click()
        page.get_by_role("button", name="Delete this map").click()
        expect(page.locator(".training-run")).to_have_count(0)
        page.goto(f"{server.url}?run={run.key}")
        expect(page.locator("#notice")).to_contain_text("no longer stored")
        assert not problems

    page.wait_for_selector("body.disconnected")
    page.close()
    problems.clear()
