"""Count the notes on impostors that a mailbox of list mail would get. Those on good mail are false.

python -m benchmarks.impostors FOLDER      (with an `index` of lines such as `ham mail/00000.eml`)
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from mailfilter.app.notes.impostors import Contacts
from mailfilter.mail.envelope import envelope_of
from mailfilter.mail.headers import split_message
from mailfilter.store.impostors import Contact

FREQUENT = 5  # after so many good messages, an address counts as a correspondent


def count(mail, *, as_letters):
    names, seen, counts, contacts = defaultdict(Counter), set(), Counter(), Contacts([])
    for label, fields in mail:
        author = envelope_of(
            [one for one in fields if not (as_letters and one[0].startswith("list-"))]
        ).author
        counts[label] += 1
        if author.address not in seen:
            counts[f"{label} from a stranger"] += 1
            if guise := contacts.guise_of(author, "letter"):
                counts[f"{label} with a note"] += 1
                seen.add(author.address)
                print(f"  {label}: {author.name} <{author.address}> for {guise.contact.address}")
        if label == "ham":
            seen.add(author.address)
            if not author.behind:
                names[author.address][author.name] += 1
            if names[author.address].total() == FREQUENT:
                frequent = [address for address, used in names.items() if used.total() >= FREQUENT]
                contacts = Contacts([Contact(one, name, False) for one in frequent for name in names[one]])
                counts["correspondents"] = len(frequent)
    return dict(counts)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    index = [line.split() for line in (folder / "index").read_text().splitlines()]
    mail = [(label, split_message((folder / name).read_bytes()).fields) for label, name in index]
    print("As it is:", count(mail, as_letters=False))
    print("Without list headers:", count(mail, as_letters=True))
