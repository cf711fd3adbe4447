"""Command-line options made from the settings dataclasses, so that each has one name and one meaning."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

import click

from ccdca_hpc.settings.option import Options, flag

Command = TypeVar("Command", bound=Callable[..., Any])
Group = TypeVar("Group", bound=Options)

output_folder = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Folder for the results.",
)


def options_of(*groups: type[Options], without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Add an option for each declared field. The command collects them with **options."""

    def decorate(command: Command) -> Command:
        for field, declared in reversed([entry for group in groups for entry in group.declared()]):
            if field.name in without:
                continue
            kind: Any = click.Path(path_type=Path) if declared.kind is Path else declared.kind
            command = click.option(
                flag(field.name),
                type=click.Choice(declared.choices, case_sensitive=False) if declared.choices else kind,
                is_flag=declared.kind is bool,
                default=field.default,
                show_default=field.default is not None,
                metavar=declared.metavar,
                help=declared.help,
            )(command)
        return command

    return decorate


def build(group: type[Group], options: dict[str, Any], **more: Any) -> Group:
    """The settings of one group, from all that a command was given."""
    return group(
        **{field.name: options[field.name] for field, _ in group.declared() if field.name in options}, **more
    )


def example(*lines: str) -> str:
    """An epilog that click does not rewrap."""
    return "\n  ".join(["\b\nExample:", *lines])
