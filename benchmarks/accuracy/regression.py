"""The baseline to beat: a plain logistic regression, with one vote for each source and sender.

It has three blocks, each scaled to unit length: words by TF-IDF, the world's clues, and the shapes of the
name, subject and address.
"""

import re
import unicodedata
from collections import Counter

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from benchmarks.accuracy.sources import REAL, mail_in
from mailfilter.clues.keys import GROUP_SHIFT, Group, unpack

INVERSE_REGULARISATION = 10
FEWEST_MESSAGES = 3


def junked_by_regression(data, budget):
    """What it junks of each source when fitted on the others, at the best threshold in hindsight."""
    mail = [one for name in REAL for one in mail_in(data, name)]
    sources = np.array([name for name in REAL for _ in mail_in(data, name)])
    is_spam = np.array([one.lesson.is_spam for one in mail])
    features = _features(mail)
    votes = _votes(mail, sources)
    scores = np.zeros(len(mail))
    for name in REAL:
        taught = sources != name
        regression = LogisticRegression(C=INVERSE_REGULARISATION, solver="liblinear")
        regression.fit(features[taught], is_spam[taught], votes[taught] / votes[taught].mean())
        scores[~taught] = regression.decision_function(features[~taught])
    threshold = np.quantile(scores[~is_spam], 1 - budget, method="higher")
    return {name: scores[sources == name] > threshold for name in REAL}


def _features(mail):
    words = TfidfTransformer().fit_transform(_presence(mail, Group.WORDS))
    world = normalize(_presence(mail, Group.WORLD))
    shapes = TfidfVectorizer(analyzer=_shapes, binary=True, use_idf=False, min_df=FEWEST_MESSAGES)
    return hstack([words, world, shapes.fit_transform(one.heading for one in mail)], "csr")


def _presence(mail, group):
    rows = [unpack(one.lesson.features.tokens) for one in mail]
    rows = [keys[keys >> GROUP_SHIFT == group] for keys in rows]
    _, columns, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(columns)), columns.astype(np.int32), starts))[:, counts >= FEWEST_MESSAGES]


def _shapes(heading):
    """Runs of three kinds of character, such as a capital, small letters and a symbol."""
    for field, text in enumerate(heading):
        kinds = "".join(map(_kind_of, text[:80]))
        outline = "^" + re.sub(r"(.)\1+", r"\1\1", kinds) + "$"
        yield from (f"{field} {outline[at : at + 3]}" for at in range(len(outline) - 2))


def _kind_of(character):
    category = unicodedata.category(character)
    other = character if character.isascii() else category[0]
    return {"Lu": "A", "Ll": "a", "Lo": "a", "Nd": "9"}.get(category, other)


def _votes(mail, sources):
    voters = [
        (source, one.lesson.is_spam, one.lesson.sender) for source, one in zip(sources, mail, strict=True)
    ]
    sent = Counter(voters)
    senders = Counter((source, is_spam) for source, is_spam, _ in sent)
    return np.array([1 / sent[voter] / senders[voter[:2]] for voter in voters])
