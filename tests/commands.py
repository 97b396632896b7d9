"""Runs the `outspace` command for the tests."""

import sys

from click.testing import CliRunner

from outspace.cli.main import main

COMMAND = [sys.executable, "-m", "outspace"]


def invoke(*arguments):
    """An exception that would be a traceback reaches the test."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run(*arguments):
    result = invoke(*arguments)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def fails(*arguments):
    result = invoke(*arguments)
    assert result.exit_code != 0
    return result.stderr
