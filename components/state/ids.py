"""The ids that more than one module uses. Any callback may read these stores, and write them with `set_props`."""

from components.state.link import Link

MAP = "map"
ARTIFACTS = "artifacts"  # the names of those that the open run has
WEBGL = "webgl"  # whether the browser has it
REVISION = "revision"  # changes when the open run gains its forecast, or what people typed into it changes
READY = "ready"  # the run's key, once it has all that Explore needs


def __getattr__(name: str) -> str:
    """Each field of the view has a store of its own name, so that `ids.NU` is "nu"."""
    if name.isupper() and name.lower() in Link.model_fields:
        return name.lower()
    raise AttributeError(f"The view has no field {name.lower()}")
