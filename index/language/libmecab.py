"""The C interface of the MeCab that fugashi brings. Its own calls hold the interpreter lock."""

import ctypes
import functools
import sys
from collections.abc import Sequence
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

from fugashi import fugashi

from kakite.index.errors import Error


class Model:
    """One dictionary and output format. Threads tag side by side, each with a tagger of its own."""

    def __init__(self, arguments: Sequence[str]) -> None:
        given = [each.encode() for each in ("mecab", *arguments)]
        self._model = _library().mecab_model_new(len(given), (c_char_p * len(given))(*given))
        if not self._model:
            raise _failure(None)
        self._idle: list[int] = []

    def parse(self, text: str) -> str:
        library, data = _library(), text.encode()
        try:
            tagger = self._idle.pop()
        except IndexError:
            tagger = library.mecab_model_new_tagger(self._model)
        try:
            if (found := library.mecab_sparse_tostr2(tagger, data, len(data))) is None:
                raise _failure(tagger)
            return str(found, "utf-8")
        finally:
            self._idle.append(tagger)


def _failure(tagger: int | None) -> Error:
    problem = _library().mecab_strerror(tagger).decode(errors="replace")
    return Error(f"MeCab failed ({problem}). Install fugashi and unidic-lite again.")


@functools.cache
def _library() -> ctypes.CDLL:
    """Only Windows does not look for a name in the libraries that an extension has loaded."""
    path = Path(fugashi.__file__)
    if sys.platform == "win32":
        path = next(path.parents[1].glob("fugashi*/libmecab*.dll"), Path("libmecab.dll"))
    library = ctypes.CDLL(str(path))
    library.mecab_model_new.argtypes = c_int, c_void_p
    library.mecab_model_new_tagger.argtypes = library.mecab_strerror.argtypes = (c_void_p,)
    library.mecab_sparse_tostr2.argtypes = c_void_p, c_char_p, c_size_t
    library.mecab_model_new.restype = library.mecab_model_new_tagger.restype = c_void_p
    library.mecab_sparse_tostr2.restype = library.mecab_strerror.restype = c_char_p
    return library
