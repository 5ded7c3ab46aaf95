"""The names of a run's artifacts, and the order in which they are wanted."""

NEIGHBOURS = "neighbours"
USER_NEIGHBOURS = "user-neighbours"
SEGMENTS = "segments"
RECOMMENDATIONS = "recommendations"


def map_name(model: str, dims: int | str) -> str:
    return f"map-{model}-{dims}"


def metrics_name(model: str, dims: int) -> str:
    return f"metrics-{model}-{dims}"


FIRST = (NEIGHBOURS, map_name("taste", 2), SEGMENTS)
"""What Explore needs before it shows anything."""

FOLLOW_UP = (
    map_name("taste", 3),
    map_name("deepmf", 2),
    metrics_name("taste", 2),
    metrics_name("deepmf", 2),
    RECOMMENDATIONS,
    map_name("deepmf", 3),
    metrics_name("taste", 3),
    metrics_name("deepmf", 3),
)
"""What 3D and Compare need. It follows without being asked for."""
