"""What a message is, whether or not it is spam. The values are a stored format."""

from enum import IntEnum


class Category(IntEnum):
    LETTER = 0  # a person wrote it, also through a form or a list
    NOTICE = 1  # a machine wrote it about the owner's affairs
    MAILING = 2  # it was sent alike to many

    def __str__(self) -> str:
        return self.name.lower()


BY_NAME = {str(category): category for category in Category}
