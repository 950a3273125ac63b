"""Errors whose one-line message is meant for the user."""


class PupildError(Exception):
    """A failure at run time or an unreadable input."""

    exit_code = 1


class ConfigError(PupildError):
    """Bad usage or a bad setting."""

    exit_code = 2
