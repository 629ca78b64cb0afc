"""Holds requests and replies against Oracle's OpenAPI files.

The check is stricter than the files: a property that they do not declare is a violation.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import orjson
from jsonschema import Draft4Validator, FormatChecker, ValidationError

from nightaudit.sandbox.ohip import Reply, Request

FILES = ("oauth.json", "rsv.json", "26.2/rsv.json", "crm.json", "int.json", "rsvasync.json")
TRANSPORT_HEADERS = {
    *("host", "user-agent", "accept", "accept-encoding", "connection", "content-type", "content-length"),
    "authorization",
}
# Spellings that Oracle's own examples use and its schemas lack.
EXAMPLE_SPELLINGS = {"roomNumber", "sourceOfBusiness", "profiles", "DataValueMapping"}


class Spec:
    def __init__(self, folder: Path) -> None:
        self.operations: dict[str, Operation] = {}
        for name in FILES:
            document = json.loads((folder / name).read_text())
            definitions = {key: closed(node, document) for key, node in document["definitions"].items()}
            for path, methods in document["paths"].items():
                for method, node in methods.items():
                    operation = Operation(document, definitions, method, path, node)
                    self.operations[node["operationId"]] = operation

    def request_faults(self, request: Request) -> list[str]:
        if request.operation not in self.operations:
            return [f"{request.method} {request.path} is not in the spec"]
        return [f"{request.operation}: {fault}" for fault in self.operations[request.operation].check(request)]

    def reply_faults(self, request: Request, reply: Reply, untidy: bool) -> list[str]:
        faults = self.operations[request.operation].check_reply(reply, untidy)
        return [f"{request.operation} {reply.status}: {fault}" for fault in faults]


class Operation:
    def __init__(self, document: dict, definitions: dict, method: str, path: str, node: dict) -> None:
        self.document, self.definitions, self.method = document, definitions, method.upper()
        self.path = re.compile(document["basePath"] + re.sub(r"{\w+}", "[^/]+", path))
        self.parameters = [resolved(parameter, document) for parameter in node["parameters"]]
        self.responses = {int(status): resolved(each, document) for status, each in node["responses"].items()}

    def errors(self, value: Any, schema: dict) -> Iterator[ValidationError]:
        whole = closed(schema, self.document) | {"definitions": self.definitions}
        return Draft4Validator(whole, format_checker=FormatChecker(["date"])).iter_errors(value)

    def check(self, request: Request) -> Iterator[str]:
        if request.method != self.method or not self.path.fullmatch(request.path):
            yield f"{request.method} {request.path} is another operation"
        sent = {
            "query": request.query,
            "header": {name: [value] for name, value in request.headers.items()},
            "formData": parse_qs(request.content.decode()) if request.operation == "getToken" else {},
        }
        for place, given in sent.items():
            spell = str.lower if place == "header" else str
            declared = {spell(each["name"]): each for each in self.parameters if each["in"] == place}
            for name in given.keys() - declared.keys() - (TRANSPORT_HEADERS if place == "header" else set()):
                yield f"unknown {place} parameter {name}"
            for name, parameter in declared.items():
                if name in given:
                    schema = {key: value for key, value in parameter.items() if key != "required"}
                    yield from (f"{name}: {e.message}" for e in self.errors(typed(given[name], schema), schema))
                elif parameter.get("required"):
                    yield f"{name} is missing"
        for parameter in self.parameters:
            if parameter["in"] == "body":
                yield from (error.message for error in self.errors(request.body, parameter["schema"]))

    def check_reply(self, reply: Reply, untidy: bool) -> Iterator[str]:
        if reply.status not in self.responses:
            yield "the status is not declared"
        elif reply.body is not None and (schema := self.responses[reply.status].get("schema")):
            body = orjson.loads(orjson.dumps(reply.body))
            if reply.status >= 400:
                # Integrators report these two: `status` is a word, and `language` is added.
                del body["status"], body["language"]
            for error in self.errors(body, schema):
                if not (untidy and is_as_in_examples(error)):
                    yield f"{error.json_path}: {error.message[:200]}"
        elif reply.body is None and reply.status == 200 and "schema" in self.responses[200]:
            yield "the body is missing"


def is_as_in_examples(error: ValidationError) -> bool:
    """Whether Oracle's published examples break the schema in the same way."""
    if error.validator == "additionalProperties":
        return error.instance.keys() - error.schema["properties"].keys() <= EXAMPLE_SPELLINGS
    if list(error.path)[-1:] == ["moduleName"]:
        return error.instance == 14
    if error.validator == "enum":
        return error.instance in [value.upper() for value in error.validator_value]
    is_numeric = error.validator == "type" and error.validator_value in ("number", "integer")
    return is_numeric and bool(re.fullmatch(r"-?\d+(\.\d+)?", str(error.instance)))


def typed(texts: list[str], schema: dict) -> Any:
    """What the text of a parameter stands for."""
    if schema["type"] == "array":
        return [typed([text], schema["items"]) for text in texts]
    if len(texts) > 1:
        return texts
    is_literal = schema["type"] != "string" and re.fullmatch(r"true|false|\d+", texts[0])
    return json.loads(texts[0]) if is_literal else texts[0]


def resolved(node: dict, document: dict) -> dict:
    while "$ref" in node:
        _, section, name = node["$ref"].split("/")
        node = document[section][name]
    return node


def closed(schema: dict, document: dict) -> dict:
    """The schema with its `allOf` merged, and closed to undeclared properties."""
    schema = dict(schema)
    for part in schema.pop("allOf", []):
        part = closed(resolved(part, document), document)
        properties = schema.get("properties", {}) | part.get("properties", {})
        schema = part | schema | ({"properties": properties} if properties else {})
    if schema.get("format") == "date":
        schema.pop("maxLength", None)  # The spec allows 8 characters, which no date fits.
    if "items" in schema:
        schema["items"] = closed(schema["items"], document)
    if "properties" in schema:
        schema["properties"] = {name: closed(node, document) for name, node in schema["properties"].items()}
        schema["additionalProperties"] = False
    return schema
