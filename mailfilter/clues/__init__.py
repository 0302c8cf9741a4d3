"""Turn a message into named clues, and those into the hashes that a lesson keeps.

A clue is a token such as `subject:winner`. To add one, append it in the file that has its topic:

    wording.py          the words and the style of the subject and the text
    sender.py           the From address, and whether the other headers agree with it
    headers.py          recipients, software, route and date
    layout.py           links, images and parts
    world/looks.py      a warning sign that a reader sees at a glance, and that honest mail lacks
    world/questions.py  a question to which every message has one answer
    world/form.py       what tells a letter, a notice and a mailing apart

Then raise `CLUE_VERSION` in keys.py. "Adding a clue" in docs/dev/architecture.md has the remaining steps.
"""
