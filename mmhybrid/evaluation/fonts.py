"""Making any class name legible in a picture."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from anyascii import anyascii


def _default_font() -> str:
    """DejaVu Sans, which matplotlib carries. Importing matplotlib would slow ``predict``."""
    spec = find_spec('matplotlib')
    assert spec is not None
    return str(Path(spec.origin or '').parent / 'mpl-data' / 'fonts' / 'ttf' / 'DejaVuSans.ttf')


@cache
def legible(text: str) -> tuple[str, str]:
    """The text to draw and its font file. Where no font has the letters, they are romanised."""
    if text.isascii():
        return text, _default_font()
    from matplotlib import font_manager

    installed = (font.fname for font in font_manager.fontManager.ttflist)
    for path in (_default_font(), *sorted(p for p in installed if 'LastResort' not in p)):
        font = font_manager.get_font(path)
        if all(font.get_char_index(ord(letter)) for letter in text):
            return text, path
    return anyascii(text), _default_font()
