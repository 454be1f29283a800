"""The failures that a user can act on. Each message is shown as it is in page, API and CLI."""


class UserError(Exception):
    """A failure whose message is one line, written for the person who asked for the work."""


class BadInput(UserError):
    """A file or an option cannot be used. The message names the cause and the remedy."""


class MissingModel(UserError):
    """A pretrained file is absent or damaged. The message says how to get it."""


class BadFile(BadInput):
    """No setting would help: the file itself cannot be used."""
