"""check_traffic.py SCHEMA_FOLDER TRAFFIC_FOLDER: checks what record.c wrote against the published schemas.

A request counts only if the daemon served it. A reply may hold nothing that its schema leaves out, and every method
must have been seen, with a chunk if it has any. A method that only an NVIDIA card can serve is checked where it was
seen, and is otherwise named in the output.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

PARTS = ("params", "result", "chunk")
NEED_CUDA = {"memory.import"}


def closed(schema: Any) -> Any:
    """The schema, with every object closed to names that it does not list."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    closing = {"additionalProperties": False} if "properties" in schema else {}
    return closing | {key: closed(value) for key, value in schema.items()}


def without_nulls(value: Any) -> Any:
    if isinstance(value, list):
        return [without_nulls(item) for item in value]
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return value


def read_validators(folder: Path) -> dict[tuple[str, str], Draft202012Validator]:
    validators = {}
    for path in sorted(folder.glob("*.json")):
        schema = json.loads(path.read_text())
        Draft202012Validator.check_schema(schema)
        for part in filter(schema["$defs"].__contains__, PARTS):
            validators[path.stem, part] = Draft202012Validator(closed(schema) | {"$ref": f"#/$defs/{part}"})
    return validators


def read_traffic(folder: Path) -> Iterator[tuple[str, str, Any]]:
    """Each method, part and value. Requests may hold bytes that are not UTF-8, and tabs that are not escaped."""
    for path in folder.iterdir():
        lines = path.read_bytes().decode(errors="replace").split("\n")[:-1]
        for request_line, answer_line in zip(lines[::2], lines[1::2], strict=False):
            answer = json.loads(answer_line)
            if "result" not in answer and answer.get("method") != "chunk":
                continue
            request = json.loads(request_line.lstrip("\ufeff"), strict=False)
            if "result" in answer:
                yield request["method"], "params", without_nulls(request.get("params") or {})
                yield request["method"], "result", answer["result"]
            else:
                yield request["method"], "chunk", answer["params"]


def main(schema_folder: str, traffic_folder: str) -> int:
    validators = read_validators(Path(schema_folder))
    seen: Counter[tuple[str, str]] = Counter()
    faults: Counter[str] = Counter()
    for method, part, value in read_traffic(Path(traffic_folder)):
        seen[method, part] += 1
        if (method, part) not in validators:
            faults[f"{method}: its schema has no {part}"] += 1
            continue
        for error in validators[method, part].iter_errors(value):
            cause = best_match([error])
            faults[f"{method} {part} {cause.json_path}: {cause.message[-200:]}"] += 1
    for method, part in sorted(validators.keys() - seen.keys()):
        if method in NEED_CUDA:
            print(f"{method} {part}: not checked, since only an NVIDIA card serves it")
        else:
            faults[f"{method}: no test reached its {part}"] += 1
    for fault, count in sorted(faults.items()):
        print(f"{fault} ({count} times)")
    print(f"{seen.total()} requests, results and chunks, with {len(faults)} kinds of fault")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
