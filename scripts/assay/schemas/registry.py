"""A schema registry with Confluent's API, at ASSAY_REGISTRY_URL."""

import os
from typing import Any, NamedTuple
from urllib.parse import quote

from assay.core.errors import AssayError
from assay.core.urls import without_secrets

URL = "ASSAY_REGISTRY_URL"
_PATIENCE_SECONDS = 5


class RegistryDown(AssayError):
    """It gave no answer that says anything of the schema."""


class Rejected(AssayError):
    """It will not take a schema."""


class Registered(NamedTuple):
    type: str
    """AVRO, PROTOBUF or JSON."""
    texts: list[tuple[str, str]]
    """By name: those that it references, each after its own, and last itself."""
    version: int | None = None


class Registry:
    def __init__(self) -> None:
        import requests  # Slow to import, and most commands ask no registry.

        self._url = os.environ.get(URL, "").rstrip("/")
        self._session = requests.Session()
        self._failure: RegistryDown | None = None

    def schema(self, id_: str) -> Registered | None:
        """By its number or its GUID."""
        found = self._call("GET", f"/schemas/{'ids' if id_.isdecimal() else 'guids'}/{id_}")
        return self._with_references(found) if found else None

    def versions(self, subject: str) -> list[int]:
        return sorted(self._call("GET", f"{_of(subject)}/versions") or [])

    def version(self, subject: str, version: int | str) -> Registered | None:
        found = self._call("GET", f"{_of(subject)}/versions/{version}")
        return self._with_references(found) if found else None

    def mode(self, subject: str) -> str:
        own = self._call("GET", f"/config/{quote(subject, safe='')}?defaultToGlobal=true") or {}
        level = "compatibilityLevel"
        return str(own.get(level) or (self._call("GET", "/config") or {}).get(level, "BACKWARD"))

    def look_up(self, subject: str, body: dict[str, Any]) -> int | None:
        """The version that is this schema."""
        found = self._call("POST", _of(subject), body)
        return int(found["version"]) if found else None

    def objection(self, subject: str, body: dict[str, Any]) -> str | None:
        """What its own check has against the schema."""
        found = self._call("POST", f"/compatibility{_of(subject)}/versions?verbose=true", body)
        if found is None or found["is_compatible"]:
            return None
        return "; ".join(found.get("messages") or ["it is not compatible"])[:600]

    def register(self, subject: str, body: dict[str, Any]) -> int:
        """Returns the schema's id."""
        return int(self._call("POST", f"{_of(subject)}/versions", body)["id"])

    def _with_references(self, found: dict[str, Any], name: str = "") -> Registered:
        texts: dict[str, str] = {}
        for one in found.get("references") or []:
            inner = self._call(
                "GET", f"{_of(one['subject'])}/versions/{one['version']}?deleted=true"
            )
            if not inner:
                raise RegistryDown(
                    f"the registry lacks {one['subject']}, which a schema references"
                )
            texts |= dict(self._with_references(inner, one["name"]).texts)
        texts[name] = found["schema"]
        return Registered(found.get("schemaType") or "AVRO", [*texts.items()], found.get("version"))

    def _call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        """None for what it does not have. After one failure, it is not waited for again."""
        if not self._url:
            raise RegistryDown(f"{URL} is not set")
        if self._failure:
            raise self._failure
        headers = {"Content-Type": "application/vnd.schemaregistry.v1+json"}
        try:
            response = self._session.request(
                method, self._url + path, json=body, headers=headers, timeout=_PATIENCE_SECONDS
            )
        except OSError as error:  # Its text has the URL, with any password.
            raise self._down(f"did not answer ({type(error).__name__})") from None
        try:
            answer = response.json()
        except ValueError:
            raise self._down(f"answered {response.status_code}, and not as a registry") from None
        if response.ok:
            return answer
        code = answer.get("error_code") if isinstance(answer, dict) else None
        if response.status_code == 404 and code != 404 and code is not None:
            return None
        if response.status_code in {409, 422} and code:
            raise Rejected(f"The registry refuses it: {str(answer.get('message'))[:600]}")
        raise self._down(f"answered {response.status_code}")

    def _down(self, cause: str) -> RegistryDown:
        shown = without_secrets(self._url) if "://" in self._url else "a URL with no http://"
        self._failure = RegistryDown(f"the registry at {shown} ({URL}) {cause}")
        return self._failure


def _of(subject: str) -> str:
    return f"/subjects/{quote(subject, safe='')}"
