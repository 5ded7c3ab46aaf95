from components.figures.base import Figure, figure  # noqa: F401
from components.plots import plot  # noqa: F401
