"""Opening the catalog, and creating and evolving its tables."""

import os
from collections.abc import Mapping
from typing import Any

from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError
from pyiceberg.io.pyarrow import _pyarrow_to_schema_without_ids
from pyiceberg.schema import Schema, assign_fresh_schema_ids
from pyiceberg.table import Table as IcebergTable
from pyiceberg.table import TableProperties

from nightaudit.config.base import look_up
from nightaudit.config.settings import LakeSettings
from nightaudit.errors import NightauditError
from nightaudit.lake.slices import partition_spec
from nightaudit.tables import Table

NAME = "nightaudit"
FORMAT_VERSION = 1
FORMAT_PROPERTY = "nightaudit.format-version"

_TABLE_PROPERTIES = {
    FORMAT_PROPERTY: str(FORMAT_VERSION),
    # Column bounds would copy the start of names and email addresses into the manifests.
    TableProperties.DEFAULT_WRITE_METRICS_MODE: "none",
    TableProperties.MANIFEST_MERGE_ENABLED: "true",
    TableProperties.MANIFEST_MIN_MERGE_COUNT: "8",
    TableProperties.METADATA_PREVIOUS_VERSIONS_MAX: "10",
}


def dotted(nested: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Another program's properties, with secrets looked up. TOML reads a bare `s3.region` as a nested table."""
    flat: dict[str, str] = {}
    for key, value in nested.items():
        if isinstance(value, Mapping):
            flat |= dotted(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = look_up(value) if isinstance(value, str) else str(value).lower()
    return flat


def open_catalog(settings: LakeSettings) -> Catalog:
    properties = dotted(settings.catalog)
    if "uri" not in properties and "type" not in properties:
        properties["uri"] = f"sqlite:///{settings.path / 'catalog.db'}?timeout=120"
    if "type" not in properties and not properties["uri"].startswith("http"):
        properties["type"] = "sql"
    if properties.get("type") == "sql":
        properties.setdefault("warehouse", str(settings.path / "warehouse"))
    # Without a region, pyiceberg asks AWS for it, also when the bucket is somewhere else.
    region = properties.get("client.region") or os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    defaults = {"s3.region": region or "us-east-1", "py-io-impl": "pyiceberg.io.pyarrow.PyArrowFileIO"}
    # boto3 honours these variables, but pyarrow would go to AWS regardless.
    if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        defaults["s3.endpoint"] = endpoint
    name = properties.pop("name", NAME)
    return load_catalog(name, **(defaults | properties))


def find(catalog: Catalog, name: str) -> IcebergTable | None:
    try:
        stored = catalog.load_table(name)
    except (NoSuchTableError, NoSuchNamespaceError):
        return None
    if (version := int(stored.properties.get(FORMAT_PROPERTY, FORMAT_VERSION))) > FORMAT_VERSION:
        raise NightauditError(
            f"{name} is in lake format {version}, and this release reads up to {FORMAT_VERSION}. Upgrade Nightaudit."
        )
    return stored


def _schema(table: Table) -> Schema:
    return assign_fresh_schema_ids(_pyarrow_to_schema_without_ids(table.arrow_schema))


def create(catalog: Catalog, table: Table, location: str | None = None) -> IcebergTable:
    schema = _schema(table)
    # The engines write no field ids, so other readers match columns by name.
    mapping = {TableProperties.DEFAULT_NAME_MAPPING: schema.name_mapping.model_dump_json()}
    catalog.create_namespace_if_not_exists(table.name.partition(".")[0])
    return catalog.create_table(
        table.name, schema, location, partition_spec(table, schema), properties=_TABLE_PROPERTIES | mapping
    )


def has_shape(stored: IcebergTable, table: Table) -> bool:
    schema = _schema(table)
    return stored.schema() == schema and stored.spec().fields == partition_spec(table, schema).fields


def add_new_columns(stored: IcebergTable, table: Table) -> None:
    if not has_shape(stored, table):
        with stored.update_schema() as update:
            update.union_by_name(table.arrow_schema)
