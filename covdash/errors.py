"""The one exception family. Pages and the command line show these messages as they are."""


class CovdashError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


class InputError(CovdashError):
    """A file, a column choice or a setting cannot be used."""


class AmbiguousInput(InputError):
    """Input with more than one reading: a page asks, and the command line stops.

    `setting` names the field that settles it, and `choices` maps each of its values to words for the user.
    """

    def __init__(self, message: str, column: str | None, setting: str, choices: dict[str, str]) -> None:
        super().__init__(message, column, setting, choices)
        self.column, self.setting, self.choices = column, setting, choices

    def __str__(self) -> str:
        return str(self.args[0])


class StoredFileError(CovdashError):
    """A model or analysis file cannot be opened or saved."""
