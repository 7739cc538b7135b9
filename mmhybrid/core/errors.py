"""The error for a mistake that the user can mend."""


class InputError(ValueError):
    """Bad input. Its message names the cause, and the command prints it without a traceback."""
