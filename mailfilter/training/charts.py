"""The report's charts, as inline SVG. They show numbers and our own labels, never text from a data set."""

import io

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from mailfilter.model.table import Mask
from mailfilter.training.evaluation import Evaluation

HAM_COLOUR = "#2b6cb0"
SPAM_COLOUR = "#dd6b20"


def roc(result: Evaluation) -> str:
    junked, caught, _ = roc_curve(result.labels, result.scores)
    axes = _axes("Ham called spam", "Spam caught")
    axes.plot(junked, caught, color=HAM_COLOUR, clip_on=False)
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.5)
    axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0%", "0.1%", "1%", "10%", "100%"])
    axes.set(xlim=(0, 1), ylim=(0, 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    return _svg(axes)


def scores(result: Evaluation) -> str:
    lines = {"even odds": 0.0} | {f"{name} above {at:.1f}": at for name, at in result.thresholds.items()}
    # A few extreme scores would squeeze the rest into one bar, so they join the outermost bars.
    low, high = np.quantile(result.scores, [0.02, 0.98])
    bins = np.linspace(min(low, *lines.values()) - 1, max(high, *lines.values()) + 1, 50)
    axes = _axes("Score (higher is spammier)", "Messages")
    _histograms(axes, result.labels, result.scores.clip(bins[0], bins[-1]), bins)
    for (name, level), style in zip(lines.items(), (":", "-", "--", "-."), strict=False):
        axes.axvline(level, color="#1d232b", linestyle=style, linewidth=1, label=name)
    return _svg(axes)


def lengths(labels: Mask, words: NDArray[np.int_]) -> str:
    # Edges between whole numbers, so that no bar is empty only because no count can fall in it.
    bins = np.unique(np.geomspace(1, words.max() + 2, 30).round()) - 0.5
    axes = _axes("Words in the message", "Messages")
    _histograms(axes, labels, np.maximum(words, 1.0), bins)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.minorticks_off()
    return _svg(axes)


def balance(labels: Mask) -> str:
    counts = [int(labels.sum()), int((~labels).sum())]
    axes = _axes("Messages", "", size=(11, 1.4))
    bars = axes.barh(["spam", "ham"], counts, color=[SPAM_COLOUR, HAM_COLOUR])
    axes.bar_label(bars, [f"{count:,} ({count / len(labels):.0%})" for count in counts], padding=4)
    axes.margins(x=0.15)
    return _svg(axes)


def _histograms(axes: Axes, labels: Mask, values: NDArray[np.float64], bins: NDArray[np.float64]) -> None:
    for name, colour, side in (("ham", HAM_COLOUR, ~labels), ("spam", SPAM_COLOUR, labels)):
        axes.hist(values[side], bins.tolist(), histtype="stepfilled", color=colour, alpha=0.65, label=name)


def _axes(across: str, up: str, size: tuple[float, float] = (5.2, 3.3)) -> Axes:
    axes = Figure(size, layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    figure = axes.get_figure(root=True)
    assert figure is not None
    if axes.get_legend_handles_labels()[1]:
        figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mailfilter"}):
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + drawing.getvalue().partition("<svg")[2]
