"""Tell the owner that a large move was taken for a slip. Pure."""

from mailfilter.app.notes.note import Note, unlinked
from mailfilter.language import Language
from mailfilter.store.messages import Slip


def slip_note(slip: Slip, ward: str | None, language: Language) -> Note:
    folder = unlinked(slip.folder)
    if slip.is_by_keyword:
        remedy = language.gettext("If it was a slip, there is nothing to do, since no mail was moved.")
    else:
        remedy = language.gettext(
            "If it was a slip, move them out of {folder}, back to where they were.", folder=folder
        )
    verdict = language.gettext(
        "That was on {day} at {time}. It looked like a slip of the finger, "
        "so mailfilter learned nothing from it and made no rule for any sender.",
        day=language.date(slip.began),
        time=language.date(slip.began, "Hm"),
    )
    if_meant = language.gettext(
        "If it was meant, take it back and wait ten minutes. Then do it again, a few messages at a time."
    )
    deed = _deed(slip, folder, ward, language)
    subject = language.gettext("mailfilter: {deed} Was that a slip?", deed=deed)
    return Note.of(subject, [f"{deed} {verdict}", remedy, if_meant], slip.began, language)


def _deed(slip: Slip, folder: str, ward: str | None, language: Language) -> str:
    """The sentence that says who did what."""
    if ward and slip.is_by_keyword:
        return language.ngettext(
            "{ward} marked {count} message in {folder} at once.",
            "{ward} marked {count} messages in {folder} at once.",
            slip.messages,
            ward=ward,
            folder=folder,
        )
    if ward:
        return language.ngettext(
            "{ward} moved {count} message to {folder} at once.",
            "{ward} moved {count} messages to {folder} at once.",
            slip.messages,
            ward=ward,
            folder=folder,
        )
    if slip.is_by_keyword:
        return language.ngettext(
            "You marked {count} message in {folder} at once.",
            "You marked {count} messages in {folder} at once.",
            slip.messages,
            folder=folder,
        )
    return language.ngettext(
        "You moved {count} message to {folder} at once.",
        "You moved {count} messages to {folder} at once.",
        slip.messages,
        folder=folder,
    )
