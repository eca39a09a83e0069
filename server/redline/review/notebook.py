"""A notebook that no editor holds is JSON text, which must stay a notebook."""

import json
import re

from redline.review.reply import Refusal
from redline.text.text import Text

_IMAGE = re.compile(
    rb'("(?:image/(?!svg)[\w.+-]+|application/pdf)"\s*:\s*)("[^"]{200,}"|\[[^\]]{200,}\])'
    rb"|(;base64,)([A-Za-z0-9+/=]{200,})"
)
_LEFT_OUT = b"bytes of image left out by Redline"


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def without_images(text: Text) -> Text:
    """With the same line numbers."""

    def note(found: re.Match[bytes]) -> bytes:
        lead, data = found[1] or found[3], found[2] or found[4]
        said = b"[%d %s]" % (len(data), _LEFT_OUT)
        return lead + (b'"%s"' % said if found[1] else said) + b"\n" * data.count(b"\n")

    return Text.of(_IMAGE.sub(note, text.lf()))


def check(path: str, before: Text, after: Text) -> None:
    if not is_notebook(path):
        return
    if after.lf().count(_LEFT_OUT) > before.lf().count(_LEFT_OUT):
        fault = "read's note would take the place of an image"
    elif not (fault := _fault(after)) or (before.size and _fault(before)):
        return
    raise Refusal(
        "not_text",
        f"{path} is a notebook, and this edit would break it: {fault}. Edit the strings of a "
        "cell's source, and keep the JSON around them valid.",
    ).about(path, f"would no longer be a valid notebook: {fault}")


def _fault(text: Text) -> str:
    try:
        notebook = json.loads(text.lf().decode(errors="replace"))
    except json.JSONDecodeError as error:
        return f"{error.msg} at line {error.lineno}"
    except RecursionError:
        return "it is nested too deeply"
    cells = notebook.get("cells", notebook.get("worksheets")) if type(notebook) is dict else None
    if not isinstance(cells, list) or "nbformat" not in notebook:
        return 'it needs "cells" and "nbformat"'
    for number, cell in enumerate(notebook.get("cells", ()), 1):
        if not (isinstance(cell, dict) and "cell_type" in cell and "source" in cell):
            return f'cell {number} needs "cell_type" and "source"'
    return ""
