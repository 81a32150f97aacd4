"""The ways a command can stop early, each with its exit code."""


class LabError(Exception):
    exit_code = 3


class InputError(LabError):
    """Bad usage, or a file that the user has to correct."""

    exit_code = 2


class UnsoundLayoutError(InputError):
    """A well-formed layout that breaks a rule."""


class ToolError(LabError):
    """A program that is needed is missing or did not finish."""
