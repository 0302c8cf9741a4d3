"""Proxy rules that make Dovecot behave as hosted providers are reported to. They are models, no more."""

import re
from typing import ClassVar

from imapclient import imap_utf7

from tests.support.owner import DELETED
from tests.support.servers import SPECIAL_FOLDERS

# Dovecot obeys the commands of a capability that it hides, so the proxy has to refuse them.
NEEDS = {
    "MOVE": r"(UID )?MOVE ",
    "UIDPLUS": r"UID EXPUNGE ",
    "IDLE": r"IDLE",
    "CONDSTORE": r".*\b(CONDSTORE|CHANGEDSINCE|(HIGHEST)?MODSEQ)\b",
    "QRESYNC": r".*\b(QRESYNC|VANISHED)\b",
    "SPECIAL-USE": r"LIST .*SPECIAL-USE|CREATE .*\(USE ",
    "ESEARCH": r"(UID )?SEARCH RETURN ",
    "LIST-STATUS": r"LIST .*\(STATUS ",
    "SAVEDATE": r".*\bSAVED(ATE|SINCE)\b",
    "UNSELECT": r"UNSELECT",
    "ENABLE": r"ENABLE ",
    "NAMESPACE": r"NAMESPACE",
    "ID": r"ID ",
}
IMPLIED_BY_REV2 = {"MOVE", "UIDPLUS", "IDLE", "ESEARCH", "LIST-STATUS", "UNSELECT", "ENABLE", "NAMESPACE"}


def rewritten(lines, pattern, replacement):
    """The lines with a substitution made in each, leaving literals alone."""
    parts = (line.partition(b"\r\n") for line in lines)
    return [re.sub(pattern, replacement, head) + end + rest for head, end, rest in parts]


class Server:
    """Offers only these capabilities. Using another one fails the test."""

    capabilities = " ".join(["IMAP4rev1 LITERAL+ SASL-IR AUTH=PLAIN", *NEEDS])
    folders: ClassVar = {name: name for name in SPECIAL_FOLDERS}  # special use -> name
    shows_special_use = True

    def __init__(self, without=(), adding=()):
        self.offered = [name for name in self.capabilities.split() if name not in without] + list(adding)
        self.working = set(self.offered) | (IMPLIED_BY_REV2 if "IMAP4rev2" in adding else set())
        if "SPECIAL-USE" in without:
            self.shows_special_use = False

    def furnish(self, owner):
        """Make the provider's folders in an account that has none."""
        for name in self.folders.values():
            owner.imap.create_folder(name)

    def __call__(self, command, forward):
        for name, pattern in NEEDS.items():
            assert name in self.working or not command.matches(pattern), f"no {name}, yet: {command.text}"
        lines = self.serve(command, forward)
        lines = rewritten(lines, rb"(?<=[\[ ]CAPABILITY )[^\]]*IMAP4[^\]]*", self.announced(command).encode())
        if "UIDPLUS" not in self.working:
            lines = rewritten(lines, rb"\[(COPYUID|APPENDUID) .*?\] ", b"")
        if "CONDSTORE" not in self.working:
            lines = [line for line in lines if not re.match(rb"\* OK \[(HIGHEST|NO)MODSEQ", line)]
        for use, name in self.folders.items() if self.shows_special_use else ():
            listed = rb'(?=\) "." "?%s"?$)' % re.escape(imap_utf7.encode(name))
            lines = rewritten(lines, listed, rb" \\" + use.encode())
        return lines

    def drag(self, owner, raw, source, target):
        """Move a message as the provider's own apps do."""
        owner.move(raw, source, target)

    def announced(self, command):
        return " ".join(self.offered)

    def serve(self, command, forward):
        return forward(command)


class Gmail(Server):
    """Folders are labels. All Mail holds what is not in Spam or Trash, and those two strip other labels.

    HIGHESTMODSEQ is one number for the whole account. The owner's gestures are those of Gmail's own apps.
    Each takes all the messages of a thread, the owner's own included.
    """

    capabilities = "IMAP4rev1 UNSELECT IDLE NAMESPACE ID X-GM-EXT-1 UIDPLUS ENABLE MOVE CONDSTORE ESEARCH"
    folders: ClassVar = {
        "Junk": "[Gmail]/Spam",
        "Trash": "[Gmail]/Trash",
        "Sent": "[Gmail]/Sent Mail",
        "Drafts": "[Gmail]/Drafts",
        "All": "[Gmail]/All Mail",
        "Important": "[Gmail]/Important",
        "Flagged": "[Gmail]/Starred",
    }

    def furnish(self, owner):
        super().furnish(owner)
        self.owner = owner
        self.hidden_labels = {}  # of each message in Spam or Trash
        self.states = [{}]  # Dovecot's modseq of each folder; the account's is the index in this list

    def serve(self, command, forward):
        if command.matches("LOGIN|AUTHENTICATE"):
            self.relabel()
        if command.matches(r".*(\(CONDSTORE\)|HIGHESTMODSEQ)"):
            self.note_changes(command.link)
        if since := command.matches(r"(.*CHANGEDSINCE )(\d+)\)"):
            command.text = f"{since[1]}{self.states[int(since[2])].get(command.folder, 1)})"
        lines = forward(command)
        if command.matches("UID MOVE|APPEND"):
            self.relabel()
        return rewritten(lines, rb"(?<=HIGHESTMODSEQ )\d+", b"%d" % (len(self.states) - 1))

    def note_changes(self, link):
        link.ask("NOOP")
        reply = b"".join(link.ask('LIST "" * RETURN (STATUS (HIGHESTMODSEQ))'))
        found = re.findall(rb'\* STATUS "?(.*?)"? \(HIGHESTMODSEQ (\d+)', reply)
        if (state := {imap_utf7.decode(name): int(modseq) for name, modseq in found}) != self.states[-1]:
            self.states.append(state)

    def relabel(self):
        mail = {folder: self.owner.stored(folder) for folder in self.owner.folders()}
        banished = mail.pop(self.folders["Junk"]) + mail.pop(self.folders["Trash"])
        banished = {one.raw for one in banished if DELETED not in one.flags}
        in_all_mail = {one.raw for one in mail[self.folders["All"]]}
        for folder, messages in mail.items():
            for one in messages:
                if DELETED in one.flags:
                    continue
                if one.raw in banished:
                    self.owner.delete(one.raw, folder)
                    self.hidden_labels.setdefault(one.raw, set()).add(folder)
                elif one.raw not in in_all_mail:
                    self._copy(one.raw, folder, self.folders["All"])
                    in_all_mail.add(one.raw)

    def _copy(self, raw, source, target):
        """A message has one date and one set of flags, under whatever label."""
        self.owner.imap.copy([self.owner.select(raw, source).uid], target)

    def drag(self, owner, raw, source, target):
        if target == self.folders["Junk"]:
            self.report_spam(raw)
        elif target == "INBOX":
            self.move_to_inbox(raw)
        else:
            self.move_to(target, raw, seen_in=source)

    def add_label(self, label, *thread):
        self.relabel()
        for raw in thread:
            if raw not in self.owner.messages(label):
                self._copy(raw, self.folders["All"], label)

    def remove_label(self, label, *thread):
        self.relabel()
        for raw in set(thread).intersection(self.owner.messages(label)):
            self.owner.delete(raw, label)

    def archive(self, *thread):
        """Snoozing looks the same, since Snoozed is no IMAP folder."""
        self.remove_label("INBOX", *thread)

    def move_to(self, label, *thread, seen_in="INBOX"):
        """Only the label of the list that the owner is looking at comes off."""
        self._bring_back(thread)
        self.add_label(label, *thread)
        self.remove_label(seen_in, *thread)

    def move_to_inbox(self, *thread):
        """Every label stays on."""
        self._bring_back(thread)
        self.add_label("INBOX", *thread)

    not_spam = move_to_inbox

    def report_spam(self, *thread):
        self._banish(thread, self.folders["Junk"])

    def delete(self, *thread):
        self._banish(thread, self.folders["Trash"])

    def _banish(self, thread, folder):
        self.relabel()
        for raw in thread:
            if folder not in (labels := self.owner.where(raw)):
                self.owner.move(raw, labels[0], folder)
                self.hidden_labels.setdefault(raw, set()).add(labels[0])
        self.relabel()

    def _bring_back(self, thread):
        """Out of Spam or Trash, with the labels that it had before."""
        special = {"INBOX", self.folders["All"], self.folders["Junk"], self.folders["Trash"]}
        for folder in (self.folders["Junk"], self.folders["Trash"]):
            for raw in [one for one in self.owner.messages(folder) if one in thread]:
                self.owner.move(raw, folder, self.folders["All"])
                for label in self.hidden_labels.pop(raw, set()) - special:
                    self._copy(raw, self.folders["All"], label)


class Microsoft(Server):
    """No keywords, MOVE shown only after login, and sizes that are estimates."""

    capabilities = "IMAP4 IMAP4rev1 AUTH=PLAIN SASL-IR UIDPLUS MOVE ID UNSELECT IDLE NAMESPACE LITERAL+"
    folders: ClassVar = {"Junk": "Junk Email", "Trash": "Deleted Items", "Sent": "Sent Items"}
    shows_special_use = False

    TOKEN_EXPIRED = b"* BYE Session invalidated - AccessTokenExpired\r\n"
    THROTTLED = "BAD Request is throttled. Suggested Backoff Time: {} milliseconds"
    NOT_CONNECTED = "BAD User is authenticated but not connected."

    def announced(self, command):
        command.link.state["is_in"] = command.link.state.get("is_in") or command.matches("LOGIN|AUTHENTICATE")
        return " ".join(name for name in self.offered if name != "MOVE" or command.link.state["is_in"])

    def serve(self, command, forward):
        assert not command.matches(r".*KEYWORD|UID STORE .*FLAGS\S* (.*[( ])?[$\w]"), command.text
        return rewritten(forward(command), rb"(?<=RFC822.SIZE )\d+", lambda size: b"%d" % (int(size[0]) * 3))


class ICloud(Server):
    capabilities = "IMAP4rev1 SASL-IR CONDSTORE ENABLE ID IDLE NAMESPACE UIDPLUS UNSELECT ESEARCH LIST-STATUS"
    folders: ClassVar = {"Junk": "Junk", "Trash": "Deleted Messages", "Sent": "Sent Messages"}
    shows_special_use = False


class Yahoo(Server):
    """Shows only a folder's newest `window` messages, and pairs COPYUID wrongly when several move.

    A reply covers at most 1,000 messages, the newest, as RFC 9738 describes for MESSAGELIMIT.
    It has no CONDSTORE, yet sends HIGHESTMODSEQ when a folder is opened.
    """

    capabilities = (
        "IMAP4rev1 ID MOVE NAMESPACE UIDPLUS LITERAL+ UNSELECT IDLE ENABLE LIST-STATUS MESSAGELIMIT=1000"
    )
    folders: ClassVar = {"Junk": "Bulk", "Trash": "Trash", "Sent": "Sent", "Archive": "Archive"}
    window, limit = 10_000, 1000

    def __call__(self, command, forward):
        *lines, done = super().__call__(command, forward)
        return [*lines, *[b"* OK [HIGHESTMODSEQ 7] Highest\r\n"] * bool(command.opened), done]

    def serve(self, command, forward):
        assert not command.matches(r".*HEADER\.FIELDS"), "Yahoo makes these fields up"
        if command.matches("(UID )?(FETCH|SEARCH)"):
            return self.look_through_window(command, forward)
        lines = rewritten(forward(command), rb"(?<=^\* )\d+(?= EXISTS)|(?<=MESSAGES )\d+", self.capped)
        return rewritten(lines, rb"(COPYUID \d+ \S+ )(\d+):(\d+)", self.reversed_pairs)

    def capped(self, count):
        return b"%d" % min(int(count[0]), self.window)

    @staticmethod
    def reversed_pairs(found):
        return found[1] + b",".join(b"%d" % uid for uid in range(int(found[3]), int(found[2]) - 1, -1))

    def look_through_window(self, command, forward):
        listing = next(line for line in command.link.ask("UID SEARCH ALL") if line.startswith(b"* SEARCH"))
        hidden = set(listing.split()[2:][: -self.window])
        if numbers := command.matches(r"(?:FETCH|UID SEARCH) ([\d:,*]+)"):  # sequence numbers
            shifted = re.sub(r"\d+", lambda number: str(int(number[0]) + len(hidden)), numbers[1])
            command.text = command.text.replace(numbers[1], shifted, 1)
        *lines, done = forward(command)
        fetched, others = [], []
        for line in lines:
            if line.startswith(b"* SEARCH"):
                found = [uid for uid in line.split()[2:] if uid not in hidden]
                others.append(b" ".join([b"* SEARCH", *found[-self.limit :]]) + b"\r\n")
            elif not (position := re.match(rb"\* (\d+)(?= FETCH)", line)):
                others.append(line)
            elif int(position[1]) > len(hidden):
                fetched.append(b"* %d%s" % (int(position[1]) - len(hidden), line[position.end() :]))
        return [*others, *fetched[-self.limit :], done]


class NetEase(Server):
    """163.com opens no folder until the client has sent ID after login, and its STATUS has no UIDNEXT."""

    capabilities = "IMAP4rev1 SPECIAL-USE ID LITERAL+ UIDPLUS"
    folders: ClassVar = {"Junk": "垃圾邮件", "Trash": "已删除", "Sent": "已发送"}

    def serve(self, command, forward):
        if command.matches("LOGIN|AUTHENTICATE|ID "):
            command.link.state["is_known"] = bool(command.matches("ID "))
        if command.opened and not command.link.state["is_known"]:
            return command.answer("NO SELECT Unsafe Login. Please contact customer service for help")
        lines = forward(command)
        return rewritten(lines, rb"UIDNEXT \d+ | ?UIDNEXT \d+", b"") if command.matches("STATUS") else lines
