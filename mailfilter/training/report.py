"""The page that `evaluate --report` writes: figures and charts in one file, with no script and no link."""

from collections.abc import Sequence
from html import escape
from math import log1p
from typing import Any

from mailfilter.text import printable
from mailfilter.training import charts
from mailfilter.training.evaluation import UNDEFINED, Confusion, Evaluation, format_figure
from mailfilter.training.learners import Learner, TellingWord

_WORDS_SHOWN = 15
_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1d232b; background: #f4f5f7; margin: 0 auto;
       max-width: 1100px; padding: 24px }
h1 { font-size: 26px; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 18px; margin: 0 }
p { color: #525c69; margin: 4px 0 12px }
main { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)) }
section, dl div { background: #fff; border: 1px solid #dde1e6; border-radius: 8px; padding: 16px }
dl { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)) }
dt { color: #525c69 }
dd { font-size: 26px; font-weight: 600; margin: 0 }
section:last-child { grid-column: 1 / -1 }
svg { width: 100%; height: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: 3px 8px; text-align: right; white-space: nowrap }
th:first-child, td:first-child { text-align: left; white-space: normal; overflow-wrap: anywhere }
.matrix td { font-size: 28px; padding: 36px 8px; border: 3px solid #fff }
.matrix td, .matrix th[scope=col] { text-align: center }
.matrix small { display: block; font-size: 14px }
.right { background: #e3eef8 }
.wrong { background: #fbe7d9 }
.bar { width: 30% }
.bar div { height: 10px; border-radius: 2px }
"""


def render(dataset: str, model: str, learner: Learner, result: Evaluation) -> str:
    headline = _headline(result.figures())
    tiles = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in headline.items())
    body = "\n".join(_sections(learner, result, roc_area=headline["ROC area"]))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evaluation on {_escaped(dataset)}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>Evaluation on {_escaped(dataset)}</h1>
<p>Model: {_escaped(model)}, {result.method}.</p>
<dl>{tiles}</dl>
<main>
{body}
</main>
</body>
</html>
"""


def _headline(figures: dict[str, Any]) -> dict[str, str]:
    headline = {}
    for name in ("accuracy", "precision", "recall", "f1"):
        headline[name.title()] = format_figure(figures[name], ".2%")
    headline["ROC area"] = format_figure(figures["roc_area"], ".4f")
    return headline


def _sections(learner: Learner, result: Evaluation, roc_area: str) -> list[str]:
    roc = "<p>It needs both spam and ham.</p>" if roc_area == UNDEFINED else charts.roc_chart(result)
    score_caption = "The tested messages."
    if result.at_thresholds:
        junked = result.at_thresholds.ham_junked
        missed = result.at_thresholds.spam_missed
        score_caption += f" The daemon would junk {junked:,} ham and miss {missed:,} spam."
    lengths = charts.length_histogram(learner.labels, learner.lengths)
    words = _ranked(learner.telling_words())
    spam_words = [word for word in reversed(words) if word.weight > 0]
    ham_words = [word for word in words if word.weight < 0]
    word_caption = "Ranked by weight and by how many learned messages hold each."
    matrix = _matrix(result.at_even_odds)
    return [
        _section("Confusion matrix", "The tested messages, judged at even odds.", matrix),
        _section("ROC curve", f"Area {roc_area}. The horizontal scale is logarithmic.", roc),
        _section("Score distribution", score_caption, charts.score_histogram(result)),
        _section("Message length by class", "The whole data set.", lengths),
        _section("Most telling spam words", word_caption, _word_table(spam_words, charts.SPAM_COLOUR)),
        _section("Most telling ham words", word_caption, _word_table(ham_words, charts.HAM_COLOUR)),
        _section("Class balance", "The whole data set.", charts.class_balance(learner.labels)),
    ]


def _section(title: str, caption: str, content: str) -> str:
    return f"<section><h2>{title}</h2><p>{caption}</p>{content}</section>"


def _ranked(words: Sequence[TellingWord]) -> list[TellingWord]:
    """From the best sign of ham to the best of spam. A strong word that hardly occurs tells little."""
    reweighted = []
    for word in words:
        occurrences = word.spam_count + word.ham_count
        reweighted.append(word._replace(weight=word.weight * log1p(occurrences)))
    return sorted(reweighted, key=lambda word: (word.weight, word.token))


def _matrix(confusion: Confusion) -> str:
    return f"""<table class="matrix">
<tr><th></th><th scope="col">Called ham</th><th scope="col">Called spam</th></tr>
<tr><th>Ham</th><td class="right">{confusion.ham_kept:,}<small>kept</small></td>
<td class="wrong">{confusion.ham_junked:,}<small>wrongly junked</small></td></tr>
<tr><th>Spam</th><td class="wrong">{confusion.spam_missed:,}<small>missed</small></td>
<td class="right">{confusion.spam_caught:,}<small>caught</small></td></tr>
</table>"""


def _word_table(strongest_first: Sequence[TellingWord], colour: str) -> str:
    if not strongest_first:
        return "<p>None.</p>"
    rows = "\n".join(
        f"<tr><td>{_escaped(word.token)}</td><td>{word.spam_count:,}</td><td>{word.ham_count:,}</td>"
        f'<td class="bar"><div style="background: {colour}; '
        f'width: {word.weight / strongest_first[0].weight:.0%}"></div></td></tr>'
        for word in strongest_first[:_WORDS_SHOWN]
    )
    return f"<table><tr><th>Word</th><th>In spam</th><th>In ham</th><th>Strength</th></tr>\n{rows}</table>"


def _escaped(untrusted: str) -> str:
    return escape(printable(untrusted, 200))
