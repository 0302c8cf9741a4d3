"""An owner who does anything, in any order. A pass follows each act, and the laws are checked after it.

What an act has granted shows only in the author's next mail, so most steps end with that mail.
"""

import shutil
from collections import defaultdict
from contextlib import ExitStack

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from mailfilter.account.history.records import rebuild_meanings
from mailfilter.store.state import open_store
from tests.account.careless.cast import CAST, TRUST, Author, Grant, allowed_after, most_granted, role_of
from tests.account.careless.laws import LAWS, Outcome
from tests.account.careless.mailboxes import JUNK_KEYWORD, NOT_JUNK_KEYWORD
from tests.support.letters import message_id
from tests.support.owner import ANSWERED, FLAGGED, SEEN

OURS = ("Later", "Allow", "Receipts", "Junk", "Block", "Unsure")
FOLDERS = st.sampled_from((*OURS, "INBOX", "Archive", "Projects", "Snoozed", "Trash", "Sent"))
AUTHORS = st.sampled_from(list(CAST))
GOOD_AUTHORS = st.sampled_from([name for name, (_, kind) in CAST.items() if kind != "spam"])
DOORS = st.sampled_from(("INBOX", "Junk"))  # the host junks some mail itself
ANY = st.sampled_from(range(12))
SLIP_MESSAGES = 5  # a run takes seconds, so this many single moves into one folder may pass for one slip
WIPED = (
    "(home, evidence, label, learned_at, placed_in, placed_at) = (NULL, NULL, NULL, NULL, NULL, NULL), "
    "(since, is_correction, is_blocking, is_allowing) = (0, 0, 0, 0)"
)
LONG_REPLY = (
    "Thank you for your message, and sorry for the slow answer. I have gone through the figures with my "
    "colleagues, and we would like to go ahead as you suggest. Thursday suits us best, any time after ten.\n"
    "Could you bring the signed papers and the drawings for the second floor? I will book the large room, "
    "and we can have lunch together afterwards. Give my regards to the family.\nBest wishes"
)


class CarelessOwner(RuleBasedStateMachine):
    def __init__(self, open_mailbox):
        super().__init__()
        self.stack = ExitStack()
        self.owner = self.stack.enter_context(open_mailbox())
        self.backup = self.owner.folder / "backup"
        self.authors = {name: Author(*details) for name, details in CAST.items()}
        self.mail = {}
        self.moved_into = defaultdict(list)
        self.arrivals = []
        self.due_back = []
        self.renames = 0

    def teardown(self):
        with self.stack:
            if self.mail:
                self.rebuilding_the_caches_changes_no_verdict()

    def rebuilding_the_caches_changes_no_verdict(self):
        samples = [author.write(self.owner.letters).raw for author in self.authors.values()]

        def verdicts():
            explained = [self.owner.cli("explain", "--json", input=raw).stdout for raw in samples]
            return explained, self.owner.cli("senders", "--json").stdout, self.owner.history()

        before = verdicts()
        with open_store(self.owner.state_file("state.db").parent) as store:
            store.db.run(f"UPDATE messages SET {WIPED}")
            rebuild_meanings(store)
        assert verdicts() == before

    @initialize(has_old_letter=st.booleans())
    def start(self, has_old_letter):
        if has_old_letter:
            mail = self.authors["friend"].write(self.owner.letters, age_days=700)
            self.mail[self.owner.put(mail.raw, "Receipts", [SEEN], 700)] = mail
            mail.is_placed = mail.is_touched = True
            mail.author.grants |= TRUST
        self.run_pass()
        shutil.copytree(self.owner.state_dir, self.backup)

    # Mail comes

    @rule(names=st.lists(AUTHORS, min_size=1, max_size=4), door=DOORS)
    def mail_comes(self, names, door):
        self.receive(*map(self.authors.get, names), door=door)

    # The owner moves it

    @rule(number=ANY, target_folder=FOLDERS)
    def moves_any_message(self, number, target_folder):
        if present := self.present():
            mail = present[number % len(present)]
            self.move([mail], target_folder)
            self.hear_from(mail.author)

    @rule(name=AUTHORS, door=DOORS, route=st.lists(FOLDERS, min_size=1, max_size=3))
    def moves_new_message_about(self, name, door, route):
        [mail] = self.receive(self.authors[name], door=door)
        for folder in route:
            self.move([mail], folder)
        self.hear_from(mail.author)

    @rule(source=DOORS | FOLDERS, target_folder=FOLDERS)
    def selects_all_and_moves(self, source, target_folder):
        chosen = self.present(self.folder_for(source))
        self.move(chosen, target_folder)
        for mail in chosen:
            mail.author.doubt()
        self.hear_from(*dict.fromkeys(mail.author for mail in chosen))

    @rule(name=st.just("shop") | GOOD_AUTHORS, folder=st.sampled_from(("Later", "Receipts")))
    def files_and_forgets(self, name, folder):
        author = self.authors[name]
        self.move(self.receive(author), folder)
        self.hear_from(author)
        self.forget(author)
        self.hear_from(author)

    @rule(name=AUTHORS, then=st.sampled_from(("INBOX", "Junk", "Block", None)))
    def puts_one_in_allow(self, name, then):
        author = self.authors[name]
        self.deliver(author, "Junk")
        [mail] = self.receive(author)
        self.move([mail], "Allow")
        next_mail = self.hear_from(author)[0]
        if then:
            self.move([mail if then == "INBOX" else next_mail], then)
            self.hear_from(author)

    @precondition(lambda self: not self.moved_into["Allow"])
    @rule()
    def puts_all_clients_in_allow(self):
        first = self.owner.letters.count
        clients = [Author(f"Client {n} <c{n}@firm{n}.example>", "letter") for n in range(first, first + 11)]
        self.move(self.receive(*clients), "Allow")
        self.receive(clients[0])

    @rule(name=AUTHORS)
    def moves_from_junk_to_archive(self, name):
        author = self.authors[name]
        self.move(self.receive(author, door="Junk"), "Archive")
        self.hear_from(author)

    @rule(name=GOOD_AUTHORS, wakes=st.booleans())
    def snoozes_three(self, name, wakes):
        author = self.authors[name]
        snoozed = self.receive(author, author, author)
        self.flag(snoozed, SEEN)
        self.move(snoozed, "Snoozed")
        if wakes:
            self.move(snoozed, "INBOX")
        self.hear_from(author)

    # The owner labels it and answers it

    @rule(
        folder=DOORS | FOLDERS,
        flag=st.sampled_from((SEEN, FLAGGED, JUNK_KEYWORD, NOT_JUNK_KEYWORD)),
        selects_all=st.booleans(),
    )
    def labels(self, folder, flag, selects_all):
        present = self.present(self.folder_for(folder))
        chosen = present if selects_all else present[-1:]
        self.flag(chosen, flag)
        for mail in chosen:
            if flag == FLAGGED:
                mail.author.grants |= TRUST
            elif flag != SEEN:
                mail.has_keyword = mail.is_touched = True
                mail.author.grants |= {Grant.RESCUE, *TRUST}
                self.suspect_slip("Junk", [mail])
                mail.author.is_allowed = None
        self.run_pass()

    @rule(name=GOOD_AUTHORS, body=st.sampled_from(("Please stop", LONG_REPLY)))
    def replies(self, name, body):
        author = self.authors[name]
        [mail] = self.receive(author)
        thread = dict.fromkeys(("In-Reply-To", "References"), message_id(mail.raw))
        self.owner.send(author.sender, subject=f"Re: {mail.subject}", body=body, headers=thread)
        self.flag([mail], SEEN)
        self.flag([mail], ANSWERED)
        author.replies += 1
        author.grants.add(Grant.REGULAR)  # the server's flag does not tell how long the answer was
        if body == LONG_REPLY or author.replies > 1:
            author.grants |= TRUST
        self.run_pass()
        self.receive(author, door="Junk")

    # The owner tidies the folders

    @rule(
        role=st.just("Later") | st.sampled_from((*OURS, "Projects")),
        fate=st.sampled_from(("trash", "rename", "delete")),
    )
    def gets_rid_of_folder(self, role, fate):
        if not (folder := self.folder_for(role)):
            return
        for mail in self.present(folder):
            mail.is_touched = True
            mail.author.doubt()
        if role in ("Allow", "Block"):  # also what was fetched back from it may have counted
            for mail in self.moved_into[role]:
                mail.author.is_allowed = None
        self.renames += 1
        if fate == "delete":
            self.owner.delete_folder(folder)
        elif fate == "trash" and f"Trash/{folder}" not in self.owner.folders():
            self.owner.rename_folder(folder, f"Trash/{folder}")
        else:
            self.owner.rename_folder(folder, f"{role}-{self.renames}")
        self.receive(*map(self.authors.get, ("club", "shop", "pharmacy", "friend")))

    # The owner runs commands

    @rule(command=st.sampled_from(("allow", "block", "forget")), name=AUTHORS)
    def names_a_sender(self, command, name):
        author = self.authors[name]
        if command == "forget":
            self.forget(author)
        else:
            self.run(command, author.address)
            author.is_allowed = command == "allow"
            allowance = {Grant.ALLOW, Grant.LASTING_ALLOW, *TRUST}
            author.grants |= allowance if author.is_allowed else {Grant.LASTING_BLOCK}
        self.hear_from(author)

    @rule()
    def undoes_and_looks(self):
        self.run("undo", "--since", "1h", may_fail=True)
        self.run_pass()
        assert self.owner.problem() or self.folder_for("Receipts")
        exit_code = self.owner.cli("check", exit_code=None).exit_code
        assert exit_code == 1 or self.folder_for("Receipts")
        assert exit_code == 0 or "Receipts" not in self.owner.folders()

    @rule()
    def backs_up(self):
        """The trivial run repeats the first rule without arguments, by name. This one costs nothing."""
        shutil.rmtree(self.backup)
        shutil.copytree(self.owner.state_dir, self.backup)

    @rule()
    def restores_backup(self):
        """Nothing tells any more who has moved what."""
        shutil.rmtree(self.owner.state_dir)
        shutil.copytree(self.backup, self.owner.state_dir)
        for mail in self.mail.values():
            mail.is_placed = False
            mail.is_touched = True
            mail.author.doubt()
        self.run_pass()

    # What the steps are made of

    def folder_for(self, role):
        return next((folder for folder in self.owner.folders() if role_of(folder) == role), None)

    def present(self, *folders):
        """The cast's mail in these folders, or in all."""
        copies = (copy for copy in self.owner.copies() if not folders or copy.folder in folders)
        return [self.mail[copy.raw] for copy in copies if copy.raw in self.mail]

    def select(self, chosen):
        """The copies of this mail, by folder."""
        wanted = {mail.raw for mail in chosen}
        selection = defaultdict(list)
        for copy in self.owner.copies():
            if copy.raw in wanted:
                selection[copy.folder].append(copy)
        return selection

    def deliver(self, author, door):
        mail = author.write(self.owner.letters)
        folder = self.folder_for(door) or "INBOX"
        mail.was_suspect = folder != "INBOX"
        self.mail[self.owner.put(mail.raw, folder)] = mail
        self.arrivals.append(mail)
        return mail

    def receive(self, *authors, door="INBOX"):
        delivered = [self.deliver(author, door) for author in authors]
        self.run_pass()
        return delivered

    def hear_from(self, *authors):
        """The swindler writes too, since what the client was granted must not reach him."""
        others = [self.authors["swindler"]] if self.authors["client"] in authors else []
        return self.receive(*authors, *others)

    def flag(self, chosen, flag):
        for folder, copies in self.select(chosen).items():
            self.owner.add_flag(folder, [copy.uid for copy in copies], flag)

    def move(self, chosen, role):
        if not (target := self.folder_for(role)):
            return
        for source, copies in self.select(chosen).items():
            if source == target:
                continue
            self.owner.transfer(source, [copy.uid for copy in copies], target)
            moved = [self.mail[copy.raw] for copy in copies]
            for mail in moved:
                mail.is_placed = mail.is_touched = True
                mail.author.grants |= most_granted(mail, role_of(source), role)
                mail.author.is_allowed = allowed_after(mail, source, target)
                if source != role_of(source) or target != role:  # a restored state may not know the rename
                    mail.author.doubt()
            self.suspect_slip(role, moved)
        if role == "Allow" and len(chosen) == 1 and chosen[0].author.is_allowed:
            self.due_back = self.overlooked_in_junk(chosen[0].author)
        self.run_pass()

    def suspect_slip(self, role, moved):
        """A slip is ignored. One author's mail is none, and nor are letters that go into Allow unopposed."""
        self.moved_into[role] += moved
        gesture = self.moved_into[role]
        opposed = {mail.author for mail in gesture if role != "Allow" or mail.author in self.authors.values()}
        if role in ("Allow", "Junk", "Block") and len(gesture) >= SLIP_MESSAGES and len(opposed) > 1:
            for mail in gesture:
                mail.author.is_allowed = None

    def overlooked_in_junk(self, author):
        untouched = [mail for mail in self.mail.values() if mail.author is author and not mail.is_touched]
        unread = [self.mail[copy.raw] for copy in self.select(untouched)["Junk"] if not copy.is_read]
        return [mail for mail in unread if author.kind != "spam" and not mail.was_put_back]

    def forget(self, author):
        self.run("forget", "--sender", author.address, "--yes")
        author.grants.discard(Grant.PLACE)
        author.is_allowed = None

    def run_pass(self):
        self.run("run", "--once", may_fail="Receipts" not in self.owner.folders())

    def run(self, *command, may_fail=False):
        before = self.owner.copies()
        result = self.owner.cli(*command, exit_code=None)
        assert result.exit_code == 0 or (may_fail and result.exit_code == 1), result.output
        outcome = Outcome(
            mail=self.mail,
            before=before,
            after=self.owner.copies(),
            folders=self.owner.folders(),
            history=self.owner.history("--limit", 10_000) if self.arrivals else [],
            arrivals=self.arrivals,
            due_back=self.due_back,
            is_undo=command[0] == "undo",
        )
        for law in LAWS:
            law(outcome)
        for mail, _, _ in outcome.moves():
            mail.was_moved_by_us = True
            mail.is_placed = False
            mail.was_put_back |= outcome.is_undo
        for copy in outcome.after:
            if copy.raw in self.mail and role_of(copy.folder) in ("Junk", "Unsure", "Block"):
                self.mail[copy.raw].was_suspect = True
        self.arrivals = []
        self.due_back = []
