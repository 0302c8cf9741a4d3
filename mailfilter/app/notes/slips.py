"""Tell the owner that a large move was taken for a slip. Pure."""

import time

from mailfilter.app.notes.note import Note, unlinked
from mailfilter.store.messages import Slip
from mailfilter.text import counted


def slip_note(slip: Slip, ward: str | None) -> Note:
    count, folder = counted(slip.messages, "message"), unlinked(slip.folder)
    moment = time.strftime("%A %-d %B at %H:%M", time.localtime(slip.began))
    if slip.is_by_keyword:
        deed, remedy = f"marked {count} in {folder}", "there is nothing to do, since no mail was moved"
    else:
        deed, remedy = f"moved {count} to {folder}", f"move them out of {folder}, back to where they were"
    text = (
        f"On {moment}, {ward or 'you'} {deed} at once. That looked like a slip of the finger, "
        "so mailfilter learned nothing from it and made no rule for any sender.\n\n"
        f"If it was a slip, {remedy}.\n\n"
        "If it was meant, take it back and wait ten minutes. Then do it again, a few messages at a time.\n"
    )
    return Note(f"mailfilter: {ward or 'you'} {deed} at once. Was that a slip?", text, slip.began)
