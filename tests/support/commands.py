"""The `matchdeck` command, as a process of its own."""

import subprocess
import sys

from tests.support.servers import environment

COMMAND = [sys.executable, "-m", "matchdeck"]


def start(settings, *arguments, command=COMMAND, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    variables = environment(settings) | {"TERM": "xterm"}
    return subprocess.Popen([*command, *arguments], env=variables, text=True, **pipes)


def finish(process):
    output, errors = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def run(settings, *arguments, **options):
    return finish(start(settings, *arguments, **options))


def failure(done):
    """The one line with which a command failed."""
    assert done.returncode != 0
    (line,) = done.stderr.splitlines()
    assert line.startswith("matchdeck: ")
    return line
