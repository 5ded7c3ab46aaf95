"""The ids that more than one module uses."""

# Stores in the shell. Any callback may read them, and write them with `set_props`.
VIEW = "view"
RUN = "run"
ARTIFACTS = "artifacts"
SELECTION = "selection"
COLOUR = "colour"
HIGHLIGHT = "highlight"
DIMS = "dims"
HIDDEN = "hidden"
NU = "nu"
GROW = "grow"
ZOOM = "zoom"
WEBGL = "webgl"

MAP = "map"
READY = "ready"  # the run's key, once it has all that Explore needs
