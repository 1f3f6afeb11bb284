"""A parser of command lines that says what a mistyped word may have meant."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn
lazy from difflib import get_close_matches

from ppl.runtime.errors import suggestion


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings
        )

    def error(self, message: str) -> NoReturn:
        # The whole usage would bury the message.
        self.exit(2, f"{self.prog}: error: {message}\nSee `{self.prog} --help`.\n")

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            what = "choice" if action.option_strings else action.dest
            advice = suggestion(value, action.choices)
            problem = f"there is no {what} '{value}'. {advice}"
            raise argparse.ArgumentError(action if action.option_strings else None, problem)

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:  # type: ignore[override]
        """Refuses unknown words here, where a subcommand's own options are at hand."""
        namespace, unknown = super().parse_known_args(args, namespace)
        for option in (word.partition("=")[0] for word in unknown if word.startswith("-")):
            known = list(self._option_string_actions)
            close = [name for name in known if name.startswith(option)]
            close += get_close_matches(option, known, 1, cutoff=0.7)
            self.error(
                f"there is no option {option}." + (f" Did you mean {close[0]}?" if close else "")
            )
        if unknown:
            self.error(f"unexpected argument: {unknown[0]}")
        return namespace, unknown
