"""The `outspace` command."""

from __future__ import annotations

import click

from outspace import __version__
from outspace.cli.annotate import annotate
from outspace.cli.base import SETTINGS
from outspace.cli.evaluate import evaluate
from outspace.cli.explain import explain
from outspace.cli.info import info
from outspace.cli.label import label
from outspace.cli.review import review
from outspace.cli.tag import tag
from outspace.cli.teach import teach
from outspace.cli.train import train


@click.group(
    commands=[annotate, train, teach, evaluate, tag, label, explain, review, info],
    context_settings=SETTINGS,
)
@click.version_option(__version__, message="outspace %(version)s")
def main() -> None:
    """Label sequences and grids by searching the space of complete outputs."""
