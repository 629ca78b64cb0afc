"""What OPERA said of one reservation, rate or profile, on its way into a raw table."""

import zlib
from dataclasses import dataclass
from datetime import date

from nightaudit.opera.documents import digest, id_of_type, objects, text, without_cards_and_documents
from nightaudit.opera.errors import CallError
from nightaudit.opera.profiles import Answer
from nightaudit.opera.reservations import Header
from nightaudit.opera.transport import Json

RATE_INFO = "rate_info"
_ACCOUNTS = ("company", "travelagent", "group", "source")


@dataclass(frozen=True)
class Version:
    """What OPERA said of one key. `columns` are ours; the table's other columns are filled from `document`."""

    digest: str
    columns: Json
    document: Json | None
    for_columns: Json | None = None


def header_version(header: Header) -> Version:
    row = header.row
    attached = objects(row, "attachedProfiles")
    accounts = [each for each in attached if (text(each, "reservationProfileType") or "").lower() in _ACCOUNTS]
    people = [each for each in attached if each not in accounts] + objects(row, "reservationGuest", "accompanyGuests")
    mentioned = {text(entry, "id") for person in people for entry in objects(person, "profileIdList")}
    mentioned |= {text(sharer, "profileId", "id") for sharer in objects(row, "sharedGuests")}
    columns = {
        "terms_digest": header.terms_digest,
        "confirmation_number": id_of_type(objects(row, "reservationIdList"), "confirmation"),
        "profile_id": header.profile_id,
        "mentioned_profile_ids": sorted(filter(None, mentioned)),
        "anonymization_status": text(row, "reservationGuest", "anonymization", "anonymizationStatus"),
    }
    return Version(header.digest, columns, row, row | {"attachedProfiles": accounts} if attached else None)


def profile_version(profile_id: str, answer: Answer) -> Version:
    profile = answer if isinstance(answer, dict) else None
    failed = isinstance(answer, CallError)
    columns = {
        "rota": zlib.crc32(profile_id.encode()),
        "is_gone": answer is None,
        "error": str(answer) if failed else None,
        "anonymization_status": text(profile, "customer", "anonymization", "anonymizationStatus"),
    }
    return Version(digest(profile, failed), columns, profile)


def rate_version(reply: Json | CallError, business_date: date) -> Version:
    document = None if isinstance(reply, CallError) else without_cards_and_documents(reply)
    columns = {"basis": RATE_INFO, "business_date": business_date, "terms_digest": None}
    return Version(digest(document), columns | {"error": str(reply) if document is None else None}, document)
