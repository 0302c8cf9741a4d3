"""A proxy rule that makes Dovecot behave as the source of Proton Bridge 3 reads. It is a model, no more.

The facts are from ProtonMail/proton-bridge (imapservice/connector.go, imapservice/imap_updates.go and
pkg/message/build.go) and from its IMAP server, ProtonMail/gluon. Bridge also rebuilds each body, which this
does not.
"""

import re
from hashlib import sha256
from typing import ClassVar

from tests.support.providers import Server, rewritten

PARENTS = ("Folders", "Labels")
_FETCHED = re.compile(rb"(BODY\[(?:HEADER)?\](?:<0>)? )\{(\d+)\}\r\n")
_REFERENCES = re.compile(rb"^References:(.*(?:\n[ \t].*)*)\n", re.IGNORECASE | re.MULTILINE)


def as_bridge_shows(raw):
    """The message, or its header, with Bridge's own id in it. The id ends References."""
    header = re.split(rb"\n\r?\n", raw, maxsplit=1)[0] + b"\n"
    internal_id = sha256(header).hexdigest().encode() + b"=="
    address = b"<%s@protonmail.internalid>" % internal_id
    references = b" ".join(_REFERENCES.findall(header)).split()
    added = [b"References: " + b" ".join([*references, address]), b"X-Pm-Internal-Id: " + internal_id]
    if not re.search(rb"(?im)^Message-Id:", header):
        added.append(b"Message-Id: " + address)
    return b"\r\n".join([*added, _REFERENCES.sub(b"", header)]) + raw[len(header) :]


class Proton(Server):
    """The owner's folders lie below Folders, and labels below Labels. Nothing else can be created.

    All Mail holds everything, also Spam and Trash, and takes no part in a move. Keywords are not kept.
    It marks its special folders, though it does not announce SPECIAL-USE.
    """

    capabilities = "AUTH=PLAIN ID IDLE IMAP4rev1 MOVE UIDPLUS UNSELECT"
    folders: ClassVar = {
        "Junk": "Spam",
        "Trash": "Trash",
        "Sent": "Sent",
        "Drafts": "Drafts",
        "Archive": "Archive",
        "All": "All Mail",
        "Flagged": "Starred",
    }
    prefix = "Folders/"  # of the folders that mailfilter and the owner make
    NOT_ALLOWED = "NO operation not allowed"

    def furnish(self, owner):
        super().furnish(owner)
        self.owner = owner

    def serve(self, command, forward):
        if command.matches("LOGIN|AUTHENTICATE"):
            self.fill_all_mail()
        if command.matches("CREATE") and not command.matches(r'CREATE "?(Folders/.+|Labels/[^/]+)$'):
            return command.answer(self.NOT_ALLOWED)
        if command.matches(r'(UID (MOVE|COPY) \S+|APPEND) "All Mail"'):
            return command.answer(self.NOT_ALLOWED)
        if command.matches("UID (MOVE|EXPUNGE)") and command.folder == self.folders["All"]:
            return command.answer(self.NOT_ALLOWED)
        if command.matches(r'(SELECT|EXAMINE|STATUS) "?(Folders|Labels)"?( |$)'):
            return command.answer("NO no such mailbox")
        if command.matches(r'UID MOVE \S+ "?Labels/'):  # a label is added, and the message stays
            command.text = command.text.replace("MOVE", "COPY", 1)
        lines = forward(command)
        if command.matches("APPEND"):
            self.fill_all_mail()
        if command.matches("LIST"):
            return self.with_parents(lines)
        lines = rewritten(lines, rb"(?<=\[PERMANENTFLAGS \()[^)]+", rb"\\Deleted \\Flagged \\Seen")
        return [self.with_internal_id(line) for line in lines]

    @staticmethod
    def with_parents(lines):
        """Both are always listed. The inbox and the other system folders can have no children."""
        kept = [line for line in lines if not re.search(rb' "?(Folders|Labels)"?\r\n', line)]
        kept = rewritten(kept, rb'(?<=^\* LIST \()[^)]*(?=\) "/" [^/]*$)', rb"\\Noinferiors")
        return [b'* LIST (\\Noselect) "/" "%s"\r\n' % name.encode() for name in PARENTS] + kept

    @staticmethod
    def with_internal_id(line):
        if not (found := _FETCHED.search(line)):
            return line
        end = found.end() + int(found[2])
        shown = as_bridge_shows(line[found.end() : end])
        return b"%s%s{%d}\r\n%s%s" % (line[: found.start()], found[1], len(shown), shown, line[end:])

    def fill_all_mail(self):
        shown = self.owner.messages(self.folders["All"])
        for folder in self.owner.folders():
            for raw in self.owner.messages(folder):
                if raw not in shown:
                    shown.append(self.owner.put(raw, self.folders["All"]))
