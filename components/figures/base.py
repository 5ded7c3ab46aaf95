"""What every figure is made from."""

import base64
from typing import Any

import numpy as np

from components.figures import style

Figure = dict[str, Any]

CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True, "showTips": False}


def figure(traces: list[dict[str, Any]], *, title: str = "", caption: str = "", **layout: Any) -> Figure:
    """
    A figure in the house style. It is a plain dictionary because Plotly's classes are slow to validate.

    `title` and `caption` are plain text that frames an export; on the page, the heading beside the plot does that.
    """
    meta = {"title": title, "caption": caption} | layout.pop("meta", {})
    return {"data": traces, "layout": {"template": style.TEMPLATE, "meta": meta, **layout}}


def blank() -> Figure:
    return figure([], xaxis={"visible": False}, yaxis={"visible": False})


def packed(numbers: np.ndarray) -> dict[str, str]:
    """Numbers in Plotly's binary form, which is smaller and quicker to send than a list."""
    return {"dtype": "f4", "bdata": base64.b64encode(numbers.astype("<f4").tobytes()).decode()}
