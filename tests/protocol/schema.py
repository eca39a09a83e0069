"""The payloads that vscode-client/src/protocol.ts defines, and checks against them."""

import json
import subprocess
from functools import cache
from pathlib import Path

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

from tests.harness.programs import require


@cache
def schemas():
    """By name: "redline/open params", "redline/open result" and so on, and "choice"."""
    script = Path(__file__).with_name("schema.mjs")
    return json.loads(subprocess.check_output([require("node"), script]))


def breach(name, payload):
    """What is wrong with the payload, if anything."""
    if name not in schemas():
        return f"{name}: protocol.ts has no such message"
    error = best_match(Draft7Validator(schemas()[name]).iter_errors(payload))
    return error and f"{name}, at {error.json_path}: {error.message}"


def fields_defined(path, schema):
    yield path
    for choice in schema.get("anyOf", []):
        yield from fields_defined(path, choice)
    if isinstance(schema.get("items"), dict):
        yield from fields_defined(path, schema["items"])
    for key, inner in schema.get("properties", {}).items():
        yield from fields_defined(f"{path}.{key}", inner)


def fields_sent(path, payload):
    yield path
    if isinstance(payload, list):
        for item in payload:
            yield from fields_sent(path, item)
    elif isinstance(payload, dict):
        for key, inner in payload.items():
            yield from fields_sent(f"{path}.{key}", inner)
