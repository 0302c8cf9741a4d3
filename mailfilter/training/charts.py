"""The report's charts, as inline SVG. They show numbers and our own labels, never text from a data set."""

import io
from functools import partial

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
_LINE_COLOUR = "#1d232b"
_LINE_STYLES = (":", "-", "--", "-.")
_NO_METADATA = {"Creator": None, "Date": None, "Format": None, "Type": None}


def roc_chart(result: Evaluation) -> str:
    false_positive_rates, true_positive_rates, _ = roc_curve(result.labels, result.scores)
    axes = _axes("Ham called spam", "Spam caught")
    axes.plot(false_positive_rates, true_positive_rates, color=HAM_COLOUR, clip_on=False)
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.5)
    axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0%", "0.1%", "1%", "10%", "100%"])
    axes.set(xlim=(0, 1), ylim=(0, 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    return _svg(axes)


def score_histogram(result: Evaluation) -> str:
    lines = {"even odds": 0.0}
    for name, threshold in result.thresholds.items():
        lines[f"{name} above {threshold:.1f}"] = threshold
    # A few extreme scores would squeeze the rest into one bar, so they join the outermost bars.
    low, high = np.quantile(result.scores, [0.02, 0.98])
    left_edge = min(low, *lines.values()) - 1
    right_edge = max(high, *lines.values()) + 1
    bins = np.linspace(left_edge, right_edge, num=50)
    axes = _axes("Score (higher is spammier)", "Messages")
    _histograms(axes, result.labels, result.scores.clip(left_edge, right_edge), bins)
    for label, style in zip(lines, _LINE_STYLES, strict=False):
        axes.axvline(lines[label], color=_LINE_COLOUR, linestyle=style, linewidth=1, label=label)
    return _svg(axes)


def length_histogram(labels: Mask, lengths: NDArray[np.int_]) -> str:
    # Edges between whole numbers, so that no bar is empty only because no count can fall in it.
    whole_numbers = np.geomspace(1, lengths.max() + 2, num=30).round()
    bins = np.unique(whole_numbers) - 0.5
    axes = _axes("Words in the message", "Messages")
    _histograms(axes, labels, np.maximum(lengths, 1.0), bins)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.minorticks_off()
    return _svg(axes)


def class_balance(labels: Mask) -> str:
    counts = [int(labels.sum()), int((~labels).sum())]
    axes = _axes("Messages", "", size=(11, 1.4))
    bars = axes.barh(["spam", "ham"], counts, color=[SPAM_COLOUR, HAM_COLOUR])
    captions = [f"{count:,} ({count / len(labels):.0%})" for count in counts]
    axes.bar_label(bars, captions, padding=4)
    axes.margins(x=0.15)
    return _svg(axes)


def _histograms(axes: Axes, labels: Mask, values: NDArray[np.float64], bins: NDArray[np.float64]) -> None:
    draw = partial(axes.hist, bins=bins.tolist(), histtype="stepfilled", alpha=0.65)
    draw(values[~labels], color=HAM_COLOUR, label="ham")
    draw(values[labels], color=SPAM_COLOUR, label="spam")


def _axes(x_label: str, y_label: str, size: tuple[float, float] = (5.2, 3.3)) -> Axes:
    figure = Figure(size, layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    figure = axes.get_figure(root=True)
    assert figure is not None
    _, legend_labels = axes.get_legend_handles_labels()
    if legend_labels:
        figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mailfilter"}):
        figure.savefig(drawing, format="svg", metadata=_NO_METADATA)
    document = drawing.getvalue()
    return document[document.index("<svg") :]  # a page has no place for the XML prologue
