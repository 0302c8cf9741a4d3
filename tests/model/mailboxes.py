"""Made-up pasts, and what a model does with mail."""

from dataclasses import replace

from tests.support.lessons import features_of, lesson
from tests.support.letters import Letters


def taught(raw, evidence, first_score=None):
    return replace(lesson(raw, False), evidence=evidence, first_score=first_score)


def verdicts(model, mail):
    return {model.decide(features_of(raw)).verdict for raw in mail}


def junked(model, mail):
    return sum(model.decide(features_of(raw)).verdict == "spam" for raw in mail)


def shops_mailbox():
    """All its good mail is shops' signed HTML. All that looks like a letter is spam."""
    letters = Letters(seed=7)
    good = [letters.ham(kind) for kind in ("newsletter", "receipt") * 45]
    spam = [letters.spam() for _ in range(70)]
    spam += [letters.spam("lottery", sender=f"Agent <agent{n}@gmail.com>", is_signed=True) for n in range(40)]
    return [lesson(raw, False) for raw in good] + [lesson(raw, True) for raw in spam]
