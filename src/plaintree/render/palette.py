"""The colours of every picture and page.

The first classes take the colours of Okabe and Ito, and the next ones Paul Tol's: both sets stay
apart under the common kinds of colour blindness. No palette does that for dozens of classes, so
every picture also names its classes in words.
"""

from colorsys import hls_to_rgb

INK = "#1b2430"  # Text.
MUTED = "#5b6675"  # Small print; still 5.8 to 1 against the paper.
RULE = "#c5ccd6"  # Borders and axes.
WASH = "#f3f5f8"  # Quiet backgrounds.
PAPER = "#ffffff"
ACCENT = "#0072b2"  # A series that stands for no class.

_SAFE = (
    "#e69f00",  # orange
    "#0072b2",  # blue
    "#009e73",  # bluish green
    "#cc79a7",  # reddish purple
    "#56b4e9",  # sky blue
    "#d55e00",  # vermilion
    "#332288",  # indigo
    "#ddcc77",  # sand
    "#882255",  # wine
    "#999933",  # olive
    "#555555",  # grey
    "#aa4499",  # purple
)
_GOLDEN_TURN = 0.381966  # Hues this far apart never repeat and never crowd.
_RAMP = ("#f0c75e", "#8cc08a", "#3a9fb0", "#2a68a8", "#2b2f77")  # Steadily darker.
_RISK_RAMP = ("#fdf1de", "#f9cd92", "#ee9450", "#c94726", "#7d1519")  # So is this.
_EVENT, _NO_EVENT = "#c94726", "#8fa3b8"


def class_colours(n_classes: int) -> list[str]:
    """One `#rrggbb` for each class. A class's colour does not depend on how many follow it."""
    further = (
        hls_to_rgb(index * _GOLDEN_TURN % 1, (0.68, 0.32, 0.5)[index % 3], 0.55)
        for index in range(n_classes - len(_SAFE))
    )
    return [*_SAFE[:n_classes], *(_hex(*(255 * part for part in rgb)) for rgb in further)]


def risk_colours(n_classes: int, positive: int) -> list[str]:
    """The class of interest stands out, and the others are greyed."""
    hue = 0.3 if n_classes > 2 else 0
    colours = [mix(_NO_EVENT, colour, hue) for colour in class_colours(n_classes)]
    colours[positive] = _EVENT
    return colours


def ramp(position: float) -> str:
    """The colour of a number, from 0 (the lowest, light) to 1 (the highest, dark)."""
    return _along(_RAMP, position)


def risk_ramp(position: float) -> str:
    """The same for the rate of a class of interest."""
    return _along(_RISK_RAMP, position)


def mix(colour: str, other: str, amount: float) -> str:
    """`colour` moved `amount` of the way to `other`."""
    pairs = zip(_parts(colour), _parts(other), strict=True)
    return _hex(*(start + (end - start) * amount for start, end in pairs))


def tint(colour: str, strength: float) -> str:
    """`colour` thinned with white, down to none of it at strength 0."""
    return mix(PAPER, colour, strength)


def ink_on(colour: str) -> str:
    """The colour for bold text on `colour`: white, if that has a contrast of over 3 to 1."""
    red, green, blue = ((part / 255) ** 2.2 for part in _parts(colour))
    return PAPER if 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.28 else "#0b0f14"


def _along(colours: tuple[str, ...], position: float) -> str:
    scaled = min(max(position, 0.0), 1.0) * (len(colours) - 1)
    step = min(int(scaled), len(colours) - 2)
    return mix(colours[step], colours[step + 1], scaled - step)


def _parts(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def _hex(red: float, green: float, blue: float) -> str:
    return f"#{round(red):02x}{round(green):02x}{round(blue):02x}"
