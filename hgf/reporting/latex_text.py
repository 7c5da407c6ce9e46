"""Any text as LaTeX that compiles with no package, under pdfLaTeX too."""

import re
import unicodedata

SPECIAL = (
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}  # Or they could belong to the \\ before them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
)
GREEK = (  # In Unicode's order, from U+03B1
    r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi "
    r"o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega"
)
GREEK_CAPITALS = (  # From U+0391
    r"A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi "
    r"O \Pi P \Sigma \Sigma T \Upsilon \Phi X \Psi \Omega"
)
MATHS = (
    dict(zip(map(chr, range(0x3B1, 0x3CA)), GREEK.split(), strict=True))
    | dict(zip(map(chr, range(0x391, 0x3AA)), GREEK_CAPITALS.split(), strict=True))
    | {"≤": r"\le", "≥": r"\ge", "≈": r"\approx", "≠": r"\ne", "∞": r"\infty", "ℓ": r"\ell"}
    | {"−": "-", "ϵ": r"\epsilon", "ϕ": r"\phi"}
)
# pdfLaTeX knows these signs, and Latin letters under these accents.
KNOWN = "ßæÆœŒøØłŁ–—‘’“”…±×÷°µ²³¹½·§©→←†‡"
ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0306": "u",
    "\u0307": ".",
    "\u0308": '"',
    "\u030a": "r",
    "\u030b": "H",
    "\u030c": "v",
    "\u0327": "c",
}
BREAKS = re.compile(r"(?<=[ =_/])|(?<=[a-z]\.)")  # After a separator, but not a decimal point
LONGEST_UNBROKEN = 16  # Characters


def escape(text: str) -> str:
    """LaTeX that prints this text."""
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def breakable(text: str) -> str:
    """As `escape`, but a line may also break inside a long word such as `train.class_weights=1`."""
    pieces = []
    for part in BREAKS.split(unicodedata.normalize("NFC", text)):
        pieces += [part[n : n + LONGEST_UNBROKEN] for n in range(0, len(part), LONGEST_UNBROKEN)]
    return r"\allowbreak{}".join(map(escape, pieces)).replace(r" \allowbreak{}", " ")


def _letter(letter: str) -> str:
    if letter in SPECIAL:
        return SPECIAL[letter]
    if letter.isspace() or not letter.isprintable():
        return " "
    if letter.isascii() or letter in KNOWN:
        return letter
    base = unicodedata.normalize("NFD", letter)[0]
    accents = unicodedata.normalize("NFD", letter)[1:]
    if base in MATHS and (base.isalpha() or not accents):
        return f"${MATHS[base]}$"
    if letter in MATHS:
        return f"${MATHS[letter]}$"
    if base.isascii() and base.isalpha() and accents in ACCENTS:
        return f"\\{ACCENTS[accents]}{{{base}}}"
    # XeLaTeX and LuaLaTeX take any letter. pdfLaTeX would stop, so it prints the letter's number.
    return rf"{{\ifdefined\Umathcode {letter}\else U+{ord(letter):04X}\ \fi}}"
