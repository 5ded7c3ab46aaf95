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
LARGE = "large"
ZOOM = "zoom"
TAB = "tab"
SHEET = "sheet"
PERIOD = "period"
GRAIN = "grain"
MEASURE = "measure"
BETWEEN = "between"
WEBGL = "webgl"

MAP = "map"
REVISION = "revision"  # changes when the open run is renamed, or gains names, groups or its forecast
READY = "ready"  # the run's key, once it has all that Explore needs
