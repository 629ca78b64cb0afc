"""rateInfo: the prices of one reservation. Its `gross` is without tax, and its `net` is with."""

from collections.abc import Sequence
from decimal import Decimal

from nightaudit.sandbox.books import Hotel
from nightaudit.sandbox.ohip.messages import (
    Criteria,
    Json,
    Refusal,
    Reply,
    Request,
    figure,
    invalid,
    nothing_found,
)
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.records import ZERO, Booking, Night

LONGEST_SPAN = 21
PARAMETERS = ("id", "type", "idContext", "summaryInfo", "detailDate", "criteriaStartDate", "criteriaEndDate")


def rate_info(request: Request, hotel: Hotel, switches: Switches) -> Reply:
    criteria = Criteria.of(request, PARAMETERS)
    if not (id := criteria.text("id")) or not criteria.text("type", ["Reservation"]):
        raise invalid("id and type")
    if (booking := hotel.bookings.get(id)) is None:
        return nothing_found(switches)
    untidy = switches.is_untidy(id)
    if not criteria.flag("summaryInfo"):
        night = next((night for night in booking.nights if night.day == criteria.day("detailDate")), None)
        if night is None:
            raise invalid("detailDate")
        return Reply(200, {"detail": _detail(hotel, booking, night, untidy)})
    # As for a stay, the end date is the day of departure.
    start = criteria.day("criteriaStartDate") or booking.arrival
    end = criteria.day("criteriaEndDate") or booking.departure
    if (end - start).days > LONGEST_SPAN and switches.long_stay_rates == "refused":
        raise Refusal(400, f"The time span may not exceed {LONGEST_SPAN} days.", "OPERAWS-ODE09998")
    nights = [night for night in booking.nights if start <= night.day < end or night.day == start]
    return Reply(200, {"summary": summary(hotel, booking, nights, untidy) | {"start": start, "end": end}})


def tax_on(amount: Decimal, hotel: Hotel) -> Decimal:
    return round(amount * hotel.tax_rate, 2)


def summary(hotel: Hotel, booking: Booking, nights: Sequence[Night], untidy: bool) -> Json:
    def amounts(**named: Decimal) -> Json:
        shown = {} if booking.rate_suppressed else named
        return {name: figure(amount, untidy) for name, amount in shown.items()} | {"currencyCode": hotel.currency}

    details, gross, tax = [], ZERO, ZERO
    for night in nights:
        price = night.rate + night.other
        due = tax_on(price, hotel)
        gross, tax = gross + price, tax + due
        details.append(
            {
                "summaryDate": night.day,
                "ratePlanCode": booking.rate_code,
                "rateSuppressed": booking.rate_suppressed,
            }
            | amounts(revenue=night.rate, package=night.other, tax=due, gross=price, net=price + due)
        )
    totals = amounts(gross=gross, net=gross + tax, totalCostOfStay=gross + tax)
    return {"details": details, **totals, "hasSuppressedRate": booking.rate_suppressed}


def _detail(hotel: Hotel, booking: Booking, night: Night, untidy: bool) -> Json:
    def taxed(amount: Decimal) -> Json:
        return {
            "amountBeforeTax": figure(amount, untidy),
            "amountAfterTax": figure(amount + tax_on(amount, hotel), untidy),
            "currencyCode": hotel.currency,
        }

    if booking.rate_suppressed:
        return {"rateSuppressed": True}
    return {
        "revenue": taxed(night.rate),
        "packages": [taxed(night.other) | {"code": "PARKING"}] if night.other else [],
        "totalRateAmount": figure(night.rate, untidy),
        "totalPackageAmount": figure(night.other, untidy),
        "totalTaxAmount": figure(tax_on(night.rate + night.other, hotel), untidy),
        "rateSuppressed": False,
    }
