"""Guest profiles, one at a time and in batches. Each part comes only if its fetch instruction is given."""

from collections.abc import Collection

from nightaudit.sandbox.books import Hotel
from nightaudit.sandbox.ohip.messages import (
    Criteria,
    Json,
    Refusal,
    Reply,
    Request,
    nothing_found,
    present,
    stamp,
)
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.records import Guest

BATCH = 200
FETCH_INSTRUCTIONS = (
    *("Address", "Communication", "Comment", "Membership", "Preference", "Keyword", "Correspondence"),
    *("Profile", "Indicators", "SalesInfo", "Relationship", "WebUserAccount"),
)


def one_profile(request: Request, hotel: Hotel, switches: Switches) -> Reply:
    fetch = Criteria.of(request).all("fetchInstructions", FETCH_INSTRUCTIONS)
    if (guest := hotel.chain.guests.get(request.params["guestId"])) is None:
        return nothing_found(switches)
    if switches.is_untidy(guest.id):  # Oracle's example has another root than Oracle's schema.
        return Reply(200, {"profiles": {"profileInfo": [listed(guest, fetch, untidy=True)]}})
    found = listed(guest, fetch, untidy=False)
    return Reply(200, {"guestIdList": found["profileIdList"], "guestDetails": found["profile"]})


def many_profiles(request: Request, hotel: Hotel, switches: Switches) -> Reply:
    criteria = Criteria.of(request)
    fetch = criteria.all("fetchInstructions", FETCH_INSTRUCTIONS)
    ids, limit = set(criteria.all("profileIds")), criteria.limit(default=50, maximum=BATCH)
    if not 0 < len(ids) <= BATCH:
        raise Refusal(400, f"Between 1 and {BATCH} profile ids must be given.", "OPERAWS-ODE09998")
    guests = [hotel.chain.guests[id] for id in sorted(ids) if id in hotel.chain.guests]
    if len(guests) < len(ids) and switches.missing_profile == "error":
        raise Refusal(404, "A profile was not found.", "OPERAWS-GEN01244")
    if not guests:
        return nothing_found(switches)
    found = [listed(guest, fetch, switches.is_untidy(guest.id)) for guest in guests[:limit]]
    return Reply(200, {"profiles": {"profileInfo": found, "totalResults": len(guests), "count": len(found)}})


def in_brief(guest: Guest) -> Json:
    """The guest as a row of the reservation search shows them."""
    address = {"cityName": guest.city, "postalCode": guest.postal_code, "country": _country(guest)}
    return present(
        {
            "id": guest.id,
            "type": "Profile",
            "nameType": "Guest",
            "givenName": guest.first_name,
            "surname": guest.last_name,
            "email": guest.email,
            "phoneNumber": guest.phone,
            "language": guest.language,
            "address": present(address),
            "anonymization": {"anonymizationStatus": "Anonymized"} if guest.anonymised else {},
        }
    )


def listed(guest: Guest, fetch: Collection[str], untidy: bool) -> Json:
    profile = {
        "customer": _customer(guest, "Profile" in fetch, untidy),
        "profileType": "Guest",
        "statusCode": "Active",
        # A profile's times are UTC where its hub has no time zone set.
        "createDateTime": stamp(guest.created_at),
        "lastModifyDateTime": stamp(guest.modified_at),
    }
    primary = {"primaryInd": not untidy}  # There may be no primary one at all.
    if "Address" in fetch and (guest.city or guest.country):
        lines = guest.address_line and [guest.address_line, "", "", ""]
        address = {"addressLine": lines, "cityName": guest.city, "postalCode": guest.postal_code}
        address = present(address | {"country": _country(guest)} | primary)
        profile["addresses"] = {"addressInfo": [{"address": address}]}
    if "Communication" in fetch and guest.email:
        profile["emails"] = {"emailInfo": [{"email": {"emailAddress": guest.email, **primary}}]}
    if "Communication" in fetch and guest.phone:
        telephone = {"phoneNumber": guest.phone + " " * untidy, "phoneTechType": "PHONE", **primary}
        profile["telephones"] = {"telephoneInfo": [{"telephone": telephone}]}
    if "Membership" in fetch and guest.membership_number:
        membership = {"membershipId": guest.membership_number, "membershipLevel": guest.membership_level}
        profile["profileMemberships"] = {"profileMembership": [present(membership | {"membershipType": "CLUB"})]}
    if "Preference" in fetch and guest.preferences:
        wishes = [{"preferenceValue": wish} for wish in guest.preferences]
        profile["preferenceCollection"] = {"preferenceType": [{"preferenceType": "ROOM", "preference": wishes}]}
    if "Correspondence" in fetch:
        profile["privacyInfo"] = {
            **dict.fromkeys(("allowEmail", "optInEmail"), guest.allow_email),
            **dict.fromkeys(("allowPhone", "optInPhone"), guest.allow_phone),
            **dict.fromkeys(("allowSMS", "optInSms"), guest.allow_sms),
            "optInMailingList": guest.allow_post,
        }
    return {"profileIdList": [{"id": guest.id, "type": "Profile"}], "profile": profile}


def _customer(guest: Guest, in_full: bool, untidy: bool) -> Json:
    spell = str.upper if untidy else str
    name = {"givenName": guest.first_name, "surname": guest.last_name, "nameTitle": guest.title}
    names = [present(name | {"nameType": spell("Primary")})]
    customer: Json = {"personName": [{"nameType": spell("Alternate")}, *names] if untidy else names}
    if guest.anonymised:
        customer["anonymization"] = {"anonymizationStatus": spell("Anonymized")}
    if in_full:
        passport = {"identification": {"idType": "PASSPORT", "idNumber": guest.passport}}
        customer |= {
            "birthDate": guest.birth_date,
            "nationality": guest.nationality,
            "language": guest.language,
            "vipStatus": guest.vip,
            "identifications": guest.passport and {"identificationInfo": [passport]},
        }
    return present(customer)


def _country(guest: Guest) -> Json | None:
    return {"code": guest.country} if guest.country else None
