"""The one error that users are meant to read."""


class UserError(Exception):
    """A mistake that the user can put right. The text gives the cause and the remedy."""
