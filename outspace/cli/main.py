"""The `outspace` command."""

from __future__ import annotations

from importlib import import_module

import click

from outspace import __version__
from outspace.cli.base import SETTINGS

_COMMANDS = ("annotate", "eval", "explain", "info", "label", "review", "tag", "teach", "train")


class _Commands(click.Group):
    """Imports only the command that is run, from the module and function of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "evaluate" if cmd_name == "eval" else cmd_name
        return (
            getattr(import_module(f"outspace.cli.{name}"), name) if cmd_name in _COMMANDS else None
        )


@click.group(cls=_Commands, context_settings=SETTINGS)
@click.version_option(__version__, message="outspace %(version)s")
def main() -> None:
    """Label sequences and grids by searching the space of complete outputs."""
