"""Text as arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Joins documents into one string. Cleaning removes it from every text, and no n-gram crosses it.
BREAK = "\0"


class Words(NamedTuple):
    """Word i is `text[start[i]:end[i]]`, with the analyser's tag number `tag[i]`."""

    start: NDArray[np.intp]
    end: NDArray[np.intp]
    tag: NDArray[np.intp]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")
