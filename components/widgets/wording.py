"""Text in the fixed layout that follows the open data: customers and products, or users and items."""

from dash import ALL, Dash, Input, Output, ctx, html, no_update
from dash.development.base_component import Component

from components.state import ids
from data.words import RATINGS, words_for
from server.services import Services


def text(template: str) -> Component:
    """The template is one for `Words.fill`. It is also the id, so it can stand in the page only once."""
    return html.Span(RATINGS.fill(template), id={"says": template})


def register(app: Dash, services: Services) -> None:
    @app.callback(Output({"says": ALL}, "children"), Input(ids.READY, "data"))
    def reword(key: str | None) -> object:
        if key is None:
            return [no_update] * len(ctx.outputs_list)
        words = words_for(services.run(key).dataset.kind)
        return [words.fill(each["id"]["says"]) for each in ctx.outputs_list]
