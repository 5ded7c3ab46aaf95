"""An idea for a product as an editor has typed it, and the customers who would be likeliest to buy it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from data.store.runs import Run
from models.analysis.customers import offers
from models.analysis.items import ideas
from models.analysis.marketing import campaign_spec
from models.analysis.selection import Number, Selection
from models.core.cache import per_run

LONGEST_NAME = 200


class IdeaSelection(Selection):
    """It is kept nowhere but in the address. Its `category` is a column of the catalogue and a label in it."""

    kind: Literal["idea"] = "idea"
    name: Annotated[str, Field(max_length=LONGEST_NAME)] = ""
    category: tuple[str, str] | None = None
    price: Annotated[Number, Field(ge=0)] | None = None

    @property
    def is_blank(self) -> bool:
        """A price alone says too little."""
        return not (self.name.strip() or self.category)

    @property
    def title(self) -> str:
        return self.name.strip() or "Your idea"


@per_run
def placed(run: Run, idea: IdeaSelection, dims: int) -> ideas.Idea:
    """What it is like, and where it would land on the map of this many dimensions."""
    categories = dict([idea.category]) if idea.category else {}
    return ideas.place(run, idea.name, categories, idea.price, dims=dims)


@per_run
def audience(run: Run, idea: IdeaSelection) -> np.ndarray:
    """The rows of its likeliest buyers, best first: as many as a campaign begins with."""
    similar, size = placed(run, idea, 2).similar, campaign_spec.start(run, []).size
    found = offers.idea_audience(run, similar["row"].to_numpy(), similar["strength"].to_numpy(), size)
    return found["user"].to_numpy()


@per_run
def categories(run: Run) -> list[tuple[str, str]]:
    """All that an idea can be given."""
    return [(column, label) for column, labels in ideas.choices(run).items() for label in labels]
