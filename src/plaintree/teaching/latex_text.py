"""Plain text in LaTeX, and the packages that its letters need."""

import re
import unicodedata

from plaintree.explain.tabular import visible

# The braces round a hyphen or a comma keep two from becoming a dash or a quotation mark. Those
# round a bracket or a star keep it from being read as the argument of a line break.
_SPELLINGS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "≤": r"\ensuremath{\le}",
    "≥": r"\ensuremath{\ge}",
    "×": r"\ensuremath{\times}",
    "±": r"\ensuremath{\pm}",
    "·": r"\ensuremath{\cdot}",
    "…": r"\dots{}",
    "–": r"\textendash{}",
    "€": r"\texteuro{}",
}
_LIGATURE = re.compile(r"([-,])(?=\1)")
_CHINESE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_EUROPEAN = "\u0100-\u052f\u1e00-\u1eff\u2010-\u2027"  # Beyond Latin-1.
_RARE = re.compile(f"[^\x00-\xff{_CHINESE}{_EUROPEAN}]")

_ANY_ENGINE = r"""\usepackage{iftex}
\ifPDFTeX \usepackage[T1]{fontenc} \usepackage{lmodern} \else \usepackage{fontspec} \fi"""
_UNICODE_ENGINE = r"""\usepackage{iftex} \RequireTUTeX
\usepackage{fontspec}
% A sign that the font lacks is shown by its code point.
\newcommand{\sign}[1]{\iffontchar\font"#1 \symbol{"#1}\else[U+#1]\fi}"""
_WIDE_FONTS = r"""\IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}[Scale=0.9]}{}
\IfFontExistsTF{DejaVu Sans}{\setsansfont{DejaVu Sans}[Scale=0.9]}{}"""


def escape_latex(text: str) -> str:
    composed = unicodedata.normalize("NFC", visible(text))
    spelt = "".join(_SPELLINGS.get(character, character) for character in composed)
    spelt = _RARE.sub(lambda found: rf"\sign{{{ord(found[0]):04X}}}", spelt)
    return _LIGATURE.sub(r"\1\\/", spelt)


def font_setup(body: str) -> tuple[str, str]:
    """The engine for this escaped text, and the lines that load its fonts."""
    has_chinese = re.search(f"[{_CHINESE}]", body) is not None
    has_others = re.search(rf"[{_EUROPEAN}]|\\sign\{{", re.sub("[“”‘’—]", "", body)) is not None
    if not (has_chinese or has_others):
        return "pdflatex", _ANY_ENGINE
    lines = [_UNICODE_ENGINE, *[r"\usepackage[scheme=plain]{ctex}"] * has_chinese]
    return "xelatex", "\n".join([*lines, *[_WIDE_FONTS] * has_others])
