"""Guests' profiles, many to a call."""

from collections.abc import Collection
from urllib.parse import quote

from nightaudit.opera.client import Client
from nightaudit.opera.documents import id_of_type, listed, objects, text, without_cards_and_documents
from nightaudit.opera.errors import CallError
from nightaudit.opera.transport import Json, Request

PROFILES_PER_CALL = 190  # the limit is 200, but the address has to fit in 8 KB
FETCH_INSTRUCTIONS = ["Profile", "Address", "Communication", "Membership", "Preference", "Correspondence"]

# A profile, None for one that OPERA no longer has, or why it is not known.
Answer = Json | CallError | None


def fetch_profiles(client: Client, hotel_id: str, ids: Collection[str]) -> dict[str, Answer]:
    """An answer for every id."""
    ordered = sorted(ids)
    batches = [ordered[at : at + PROFILES_PER_CALL] for at in range(0, len(ordered), PROFILES_PER_CALL)]
    answers: dict[str, Answer] = {}
    for batch, found in zip(batches, client.each(lambda b: _many(client, hotel_id, b), batches), strict=True):
        answers |= dict.fromkeys(batch, found) if isinstance(found, CallError) else found
    # An id that a batch leaves out is gone only if OPERA says so when asked for it alone.
    left_out = [each for each in ordered if each not in answers]
    singly = client.each(lambda each: _one(client, hotel_id, each), left_out)
    return answers | dict(zip(left_out, singly, strict=True))


def _many(client: Client, hotel_id: str, ids: list[str]) -> dict[str, Json]:
    query = {"profileIds": ids, "fetchInstructions": FETCH_INSTRUCTIONS, "limit": len(ids)}
    try:
        reply = client.call(Request("getProfilesByIds", "GET", "/crm/v1/profilesByIds", query), hotel_id)
    except CallError as error:
        if error.status not in (400, 404, 414):
            raise
        # One unknown id may spoil the batch.
        half = len(ids) // 2
        return _many(client, hotel_id, ids[:half]) | _many(client, hotel_id, ids[half:]) if half > 1 else {}
    found = {}
    for entry in listed(reply.document, "profiles", "profileInfo"):
        entry_ids = objects(entry, "profileIdList")
        profile_id = id_of_type(entry_ids, "profile") or next((text(each, "id") for each in entry_ids), None)
        if profile_id in ids and isinstance(entry.get("profile"), dict):
            found[profile_id] = without_cards_and_documents(entry["profile"])
    rest = [each for each in ids if each not in found]
    return found | _many(client, hotel_id, rest) if found and len(rest) > 2 else found


def _one(client: Client, hotel_id: str, profile_id: str) -> Json | None:
    path = f"/crm/v1/guests/{quote(profile_id, safe='')}"
    try:
        reply = client.call(
            Request("getGuestProfile", "GET", path, {"fetchInstructions": FETCH_INSTRUCTIONS}), hotel_id
        )
    except CallError as error:
        if error.status == 404:
            return None
        raise
    # The schema has guestDetails. Oracle's own example has the envelope of profilesByIds.
    entry = next(iter(listed(reply.document, "profiles", "profileInfo")), reply.document)
    profile = entry.get("guestDetails") or entry.get("profile")
    answered_for = id_of_type(objects(entry, "guestIdList") + objects(entry, "profileIdList"), "profile")
    if reply.status == 204 or answered_for not in (None, profile_id):
        return None
    if not isinstance(profile, dict):
        raise CallError("the reply to getGuestProfile holds no profile")
    return without_cards_and_documents(profile)
