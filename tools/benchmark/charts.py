"""Draws the charts of docs/performance.md from the output of `keylink-benchmark --json`."""

import argparse
import json
from pathlib import Path

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Cases = dict[str, dict[str, float]]

COLOURS = {
    "KeyLink": "#0b62a4",
    "KeyLink, sorted keys": "#4fb0e0",
    "cuCollections": "#e08a1e",
    "prefix search": "#9a7fb8",
    "Lin tables": "#5aa469",
    "binary search": "#999999",
    "one random read": "#222222",
}
EXPONENTS = (4, 6, 7, 8, 9)
BASES = ("spin32", "hall14", "ring36", "torus36")
PRODUCTS = ("spin32", "hubbard16", "hall14", "selected", "chem52")


def two_panels() -> tuple[Figure, Axes, Axes]:
    figure = pyplot.figure(figsize=(9, 3.4), layout="constrained")
    return figure, figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)


def by_size(cases: Cases, unit: str, curves: dict[str, tuple[str, str]]) -> Figure:
    """Each curve names a family of cases and one of their figures."""
    figure, left, right = two_panels()
    right.sharey(left)
    for axes, bits in ((left, 32), (right, 64)):
        for label, (family, name) in curves.items():
            values = [cases[f"{family}{bits}-1e{exponent}"][name] for exponent in EXPONENTS]
            style = ":" if name == "floor" else "o-"
            keys = [10**exponent for exponent in EXPONENTS]
            axes.loglog(keys, values, style, color=COLOURS[label], label=label, markersize=4)
        axes.set_xlabel(f"{bits}-bit keys")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.25)
    left.set_ylabel(unit)
    figure.legend(
        *left.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    return figure


def lookups(cases: Cases) -> Figure:
    curves = {
        "one random read": ("shuffled", "floor"),
        "KeyLink": ("shuffled", "hit"),
        "KeyLink, sorted keys": ("sorted", "hit"),
        "cuCollections": ("shuffled", "cuco_hit"),
        "binary search": ("shuffled", "search"),
    }
    return by_size(cases, "billions of hits a second", curves)


def builds(cases: Cases) -> Figure:
    curves = {
        "KeyLink": ("shuffled", "build_ms"),
        "KeyLink, sorted keys": ("sorted", "build_ms"),
        "cuCollections": ("shuffled", "cuco_build_ms"),
    }
    return by_size(cases, "milliseconds a build", curves)


def grouped_bars(axes: Axes, groups: tuple[str, ...], bars: dict[str, list[float]]) -> None:
    """Each method has a bar in each group, or in the first few."""
    for slot, (label, values) in enumerate(bars.items()):
        places = [at + 0.28 * (slot - 1) for at in range(len(values))]
        drawn = axes.bar(places, values, 0.28, color=COLOURS[label], label=label)
        axes.bar_label(drawn, fmt=lambda value: f"{value:.{0 if value > 10 else 1}f}", fontsize=8)
    axes.set_xticks(range(len(groups)), groups)
    axes.legend(frameon=False)


def bases(cases: Cases) -> Figure:
    figure, left, right = two_panels()
    methods = {"KeyLink": "hit", "prefix search": "prefix", "binary search": "search"}
    rates = {label: [cases[basis][name] for basis in BASES] for label, name in methods.items()}
    grouped_bars(left, BASES, rates)
    left.set_ylabel("billions of random hits a second")

    products = [cases[f"matvec-{basis}"] for basis in PRODUCTS]
    methods = {"KeyLink": "both_ms", "prefix search": "prefix_ms", "Lin tables": "lin_ms"}
    # Lin tables cannot serve the thinned bases, which come last.
    times = {
        label: [product[name] for product in products if name in product]
        for label, name in methods.items()
    }
    grouped_bars(right, PRODUCTS, times)
    right.set_ylabel("milliseconds a product (less is better)")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path, help="the JSON of a run with cuCollections")
    parser.add_argument("folder", type=Path, help="where the SVG files go")
    arguments = parser.parse_args()
    run = json.loads(arguments.figures.read_text())
    cases = {
        case["name"]: {name: figure["value"] for name, figure in case["figures"].items()}
        for case in run["cases"]
    }
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "keylink"})
    for draw in (lookups, builds, bases):
        try:
            figure = draw(cases)
        except KeyError as missing:
            parser.error(f"{arguments.figures} has no {missing}; run every case with cuCollections")
        figure.suptitle(run["card"], fontsize="medium")
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(arguments.folder / f"{draw.__name__}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
