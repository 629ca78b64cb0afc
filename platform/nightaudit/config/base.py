"""The kinds of value that every section of the settings is made of."""

import difflib
import json
import os
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, SecretStr, ValidationInfo, model_validator

from nightaudit.errors import SettingsError

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Section(BaseModel):
    """A table of nightaudit.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            if unknown := [f"unknown key {key!r}{nearest(key, known)}" for key in given if key not in known]:
                raise ValueError("; ".join(unknown))
        return given


def nearest(name: str, known: list[str]) -> str:
    """The end of a message about a misspelt name."""
    return "".join(f" (did you mean {match!r}?)" for match in difflib.get_close_matches(str(name), known, n=1))


class Secret(SecretStr):
    """A literal, `env:NAME` or `aws-secrets:NAME#key`. It is looked up only when it is used."""

    def reveal(self) -> str:
        return look_up(self.get_secret_value())


def look_up(written: str) -> str:
    """The value behind `env:NAME` or `aws-secrets:NAME#key`; any other text is its own value."""
    scheme, _, name = written.partition(":")
    if scheme == "env":
        if not os.environ.get(name):
            raise SettingsError(f"The settings need the environment variable {name}, which is not set.")
        return os.environ[name]
    return _aws_secret(name) if scheme == "aws-secrets" else written


def _aws_secret(reference: str) -> str:
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError

    name, _, key = reference.partition("#")
    try:
        text = boto3.client("secretsmanager").get_secret_value(SecretId=name)["SecretString"]
        return str(json.loads(text)[key]) if key else text
    except (BotoCoreError, ClientError) as error:
        raise SettingsError(f"Cannot read the secret {name} from AWS Secrets Manager: {error}") from None
    except (KeyError, TypeError, ValueError):
        raise SettingsError(f"The secret {name} is not a JSON object with the key {key!r}.") from None


def home_of(info: ValidationInfo) -> Path:
    """The folder of the settings file, at which relative paths start."""
    return (info.context or {}).get("home", Path.cwd())


def _from_home(path: Path, info: ValidationInfo) -> Path:
    return home_of(info) / path.expanduser()


def _location(text: str, info: ValidationInfo) -> str:
    if "://" not in text:
        return str(_from_home(Path(text), info))
    if not text.startswith("s3://"):
        raise ValueError("must be a local path or start with s3://")
    return text


def web_url(url: str) -> str:
    """Refuses an address that would carry secrets or guests' details in the clear."""
    parts = urlsplit(url)
    if not parts.hostname or not (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)):
        raise ValueError("must start with https:// (plain http:// is accepted for loopback only)")
    if parts.username:
        raise ValueError("must not hold a user name or password")
    try:
        _ = parts.port
    except ValueError:
        raise ValueError("must have a port number from 0 to 65535 after the colon") from None
    return url


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; write it like Europe/London") from None
    return name


LocalPath = Annotated[Path, AfterValidator(_from_home)]
Location = Annotated[str, AfterValidator(_location)]
WebUrl = Annotated[str, AfterValidator(web_url)]
Timezone = Annotated[str, AfterValidator(_timezone)]
