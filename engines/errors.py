"""The one error a user is meant to see."""


class InputError(ValueError):
    """Bad data or a bad setting. The message is plain text that names the cause and the remedy."""
