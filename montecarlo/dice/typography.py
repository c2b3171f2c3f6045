"""Undo the typography of text pasted from a PDF, a web page or a word processor."""

import re

# In text that a rule has formatted, these stand round the place of a column.
BLANK_OPENS, BLANK_CLOSES = "\x02", "\x03"

_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2043\u2212\u02d7\u2796\ufe58\ufe63\u00ad"
_PLUSES = "\u02d6\u2795\ufe62"
_TIMES = "\u00d7\u00b7\u2217\u2219\u22c5\u2715\u2716\u2a09\u2a2f"
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\ufe0f\ufeff"
_FULL_WIDTH = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}

# Not NFKC, which would turn a footnote mark into a digit: 1d6² is no 1d62.
_FOLDED = {
    **_FULL_WIDTH,
    **dict.fromkeys(map(ord, _DASHES), "-"),
    **dict.fromkeys(map(ord, _PLUSES), "+"),
    **dict.fromkeys(map(ord, _TIMES), "x"),
    **dict.fromkeys(map(ord, _INVISIBLE), ""),
}
# Inside a word a soft hyphen only marks a break. Elsewhere it is how some PDFs store a minus.
_WORD_BREAK = re.compile(r"(?<=[^\W\d]{2})\u00ad(?=[^\W\d])")
# The Symbol font's multiplication sign comes out of older PDFs as a yen sign.
_YEN_AS_TIMES = re.compile(r"(?<=[0-9dD)])( ?)\u00a5(?= ?[0-9])")


def plain_text(text: str) -> str:
    """The text with every dash as `-`, multiplication signs as `x`, and single spaces inside only.

    >>> plain_text(" 6d\u00d73\u00a0\u2212 1 ")
    '6dx3 - 1'
    """
    folded = " ".join(_WORD_BREAK.sub("", text).translate(_FOLDED).split())
    return _YEN_AS_TIMES.sub(r"\1x", folded)
