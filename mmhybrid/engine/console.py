"""Keeps the console of our commands to our own messages and to warnings."""

import logging
import sys
from pathlib import Path

_PACKAGE = str(Path(__file__).parents[1])


def _is_shown(record: logging.LogRecord) -> bool:
    if record.levelno >= logging.WARNING:
        return True
    # A record that went through MMEngine's print_log does not name its real caller.
    frame = sys._getframe(1)
    while frame.f_back and Path(frame.f_code.co_filename).parent.name == 'logging':
        frame = frame.f_back
    caller = frame.f_code.co_filename
    return caller.startswith(_PACKAGE) and Path(caller).name != 'metric.py'


def keep_brief(logger: logging.Logger) -> None:
    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(_is_shown)
            handler.setFormatter(logging.Formatter())
