"""The page that `evaluate --report` writes: figures and charts in one file, with no script and no link."""

from collections.abc import Sequence
from html import escape
from math import log1p

from mailfilter.text import printable
from mailfilter.training import charts
from mailfilter.training.evaluation import Evaluation, Learner
from mailfilter.training.learners import TellingWord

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
    figures = result.figures()
    area = "n/a" if figures["roc_area"] is None else f"{figures['roc_area']:.4f}"
    shares = {name.title(): figures[name] for name in ("accuracy", "precision", "recall", "f1")}
    headline = {name: "n/a" if share is None else f"{share:.2%}" for name, share in shares.items()}
    headline["ROC area"] = area
    tiles = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in headline.items())
    # A strong word that hardly occurs tells little.
    clues = [c._replace(weight=c.weight * log1p(c.spam_count + c.ham_count)) for c in learner.clues()]
    clues.sort(key=lambda clue: (clue.weight, clue.token))
    spam_words = [clue for clue in reversed(clues) if clue.weight > 0]
    ham_words = [clue for clue in clues if clue.weight < 0]
    at_threshold = ""
    if result.at_thresholds:
        (_, junked), (missed, _) = result.at_thresholds
        at_threshold = f" The daemon would junk {junked:,} ham and miss {missed:,} spam."
    roc = "<p>It needs both spam and ham.</p>" if area == "n/a" else charts.roc(result)
    counted = "Ranked by weight and by how many learned messages hold each."
    sections = [
        ("Confusion matrix", "The tested messages, judged at even odds.", _matrix(figures["confusion"])),
        ("ROC curve", f"Area {area}. The horizontal scale is logarithmic.", roc),
        ("Score distribution", f"The tested messages.{at_threshold}", charts.scores(result)),
        ("Message length by class", "The whole data set.", charts.lengths(learner.labels, learner.lengths)),
        ("Most telling spam words", counted, _words(spam_words, charts.SPAM_COLOUR)),
        ("Most telling ham words", counted, _words(ham_words, charts.HAM_COLOUR)),
        ("Class balance", "The whole data set.", charts.balance(learner.labels)),
    ]
    body = "\n".join("<section><h2>{}</h2><p>{}</p>{}</section>".format(*one) for one in sections)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evaluation on {_text(dataset)}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>Evaluation on {_text(dataset)}</h1>
<p>Model: {_text(model)}, {result.method}.</p>
<dl>{tiles}</dl>
<main>
{body}
</main>
</body>
</html>
"""


def _matrix(confusion: list[list[int]]) -> str:
    (kept, junked), (missed, caught) = confusion
    return f"""<table class="matrix">
<tr><th></th><th scope="col">Called ham</th><th scope="col">Called spam</th></tr>
<tr><th>Ham</th><td class="right">{kept:,}<small>kept</small></td>
<td class="wrong">{junked:,}<small>wrongly junked</small></td></tr>
<tr><th>Spam</th><td class="wrong">{missed:,}<small>missed</small></td>
<td class="right">{caught:,}<small>caught</small></td></tr>
</table>"""


def _words(strongest_first: Sequence[TellingWord], colour: str) -> str:
    if not strongest_first:
        return "<p>None.</p>"
    rows = "\n".join(
        f"<tr><td>{_text(clue.token)}</td><td>{clue.spam_count:,}</td><td>{clue.ham_count:,}</td>"
        f'<td class="bar"><div style="background: {colour}; '
        f'width: {clue.weight / strongest_first[0].weight:.0%}"></div></td></tr>'
        for clue in strongest_first[:_WORDS_SHOWN]
    )
    return f"<table><tr><th>Word</th><th>In spam</th><th>In ham</th><th>Strength</th></tr>\n{rows}</table>"


def _text(untrusted: str) -> str:
    return escape(printable(untrusted, 200))
