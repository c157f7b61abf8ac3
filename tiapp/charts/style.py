"""The colours and shapes that the window and matplotlib both draw with."""

# After Okabe and Ito, safe for colour-blind readers, and the same colours for a dark background.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#4aa8dd", "#8c7a00", "#4b4f63")
ON_DARK = ("#3d9be0", "#f2b134", "#22bf93", "#e295c1", "#f2762e", "#9ad7fa", "#e8de5a", "#b9bdd0")
SPIKES = {"Driven by input": 4, "Recurrent": 0}  # a raster's legend, with places in the palette


def shape_number(index: int) -> int:
    """Which of eight shapes goes with colour `index`, so that 64 pairs all differ."""
    return (index + index // 8) % 8


def ramp(diverging: bool, dark: bool = False) -> tuple[str, ...]:
    """A heat map's colours from low to high: blues, or orange through neutral to blue."""
    if dark:
        if diverging:
            return ("#f28e3c", "#96552b", "#303642", "#2a5f94", "#58a9ee")
        return ("#232b3a", "#25507f", "#3d8ed3", "#bfe1ff")
    if diverging:
        return ("#c2500a", "#f3b27e", "#eceef2", "#8dbde6", "#1c69b0")
    return ("#eef3fa", "#a9cbec", "#4b93d1", "#123f7a")


def is_pale(red: float, green: float, blue: float) -> bool:
    """Whether white text on this colour would have a contrast of under 3 to 1."""
    return bool(0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2 > 0.3)
