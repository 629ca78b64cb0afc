"""What the trade's words mean. Everything else about a word is learnt from how rare it is in the feeds."""

import re
from enum import IntEnum

from anyascii import anyascii


class Kind(IntEnum):
    """What it says about two names when only one of them has the word."""

    ORDINARY = 0
    LODGING = 1  # next to nothing: providers add and drop "hotel" freely
    FACILITY = 2  # that one may be a part of the other
    VARIANT = 3  # that they may be sister hotels
    NUMBER = 4  # the same, for numbered villas and branches
    BRAND = 5  # the same, if the other has a brand of its own
    OFFSHOOT = 6  # that they are sister hotels


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _spellings(text: str) -> dict[str, str]:
    """From "usual=other,other" to {other: usual}."""
    entries = (entry.split("=") for entry in text.split())
    return {other: usual for usual, others in entries for other in others.split(",")}


FILLERS = _words("the and by at of an in on de del della di da do du des la le les el il los las et und der")
LODGING = _words("""
    hotel motel hostel inn suite resort lodge apartment aparthotel villa guesthouse guest house home homestay bed
    breakfast bb bnb pension residence room accommodation vacation boutique bungalow cottage flat lodging condo
    ryokan pousada posada albergo gasthof gasthaus ltd inc llc co company gmbh
""")
FACILITIES = _words("""
    spa restaurant bar cafe lounge grill ballroom parking garage gym fitness pool lobby rooftop casino
    conference meeting banquet golf shop atm pharmacy
""")
VARIANTS = _words("north south east west tower garden airport downtown upper lower old new")
OFFSHOOTS = _words("annex wing express budget styles")
BRANDS = _words("""
    adagio aloft baymont best campanile candlewood clarion comfort conrad courtyard crowne days doubletree econo
    embassy fairfield fairmont hampton hilton holiday homewood hyatt ibis indigo intercontinental kempinski kyriad
    marriott melia mercure meridien microtel moxy novotel oyo premier pullman quality quinta radisson ramada
    reddoorz renaissance rodeway scandic sheraton sofitel springhill staybridge towneplace travelodge western westin
    wyndham
""")
STREET_WORDS = _words("""
    street road avenue boulevard drive lane way place square court highway parkway terrace circle route
    rue via viale calle carrer avenida avda rua strasse jalan jl jln ul ulitsa soi thanon no nr number
    floor unit suite near opposite opp district
""")
NAME_SPELLINGS = _spellings("""
    hotel=hotels,htl,otel,hotell,khotel,gostinitsa hostel=hostal,hostels suite=suites,stes,ste inn=inns
    resort=resorts,rsrt apartment=apartments,apt,apts,apartamentos,apartamento,appartement,appartements
    bungalow=bungalows cottage=cottages flat=flats villa=villas residence=residences,residenza,residencia room=rooms
    home=homes tower=towers garden=gardens,gdn center=centre,ctr,cntr airport=arpt,aeroport,aeropuerto,aeroporto
    downtown=dwtn international=intl express=exp,expr annex=annexe st=saint,sankt mt=mount ft=fort
    restaurant=ristorante,restaurante cafe=caffe 1=one 2=two,ii 3=three,iii 4=four,iv 5=five
""")
ADDRESS_SPELLINGS = _spellings("""
    street=st,str,saint road=rd avenue=ave,av boulevard=blvd,bd drive=dr lane=ln place=pl square=sq court=ct
    highway=hwy parkway=pkwy,pky terrace=ter circle=cir route=rt,rte suite=ste n=north s=south e=east w=west
    ne=northeast nw=northwest se=southeast sw=southwest center=centre mt=mount ft=fort i=interstate
    1st=first 2nd=second 3rd=third 4th=fourth 5th=fifth 6th=sixth 7th=seventh 8th=eighth 9th=ninth
""")

# Names are lower-cased before this is applied; what follows it is the hotel's earlier name.
FORMERLY = r"\b(?:formerly|previously)(?: known as)?\b|\(ex[ .-]|\bex\. |\bfka\b"
# "Hotel & Spa" and "Golf Resort" are hotels that have a facility, unlike "The Spa at the Grand".
_FACILITY, _LODGING = "|".join(sorted(FACILITIES)), "|".join(sorted(LODGING))
AMENITY = rf"(&|\+|\band\b).*\b({_FACILITY})\b|\b({_FACILITY})\W+(and )?({_LODGING})|(^h.tel|resort)\W+({_FACILITY})"

_WORD = re.compile(r"\d+(?:st|nd|rd|th)\b|\d+|[a-z]+")
_SYLLABLE = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _pieces(token: str) -> list[str]:
    """The Latin words in a run of text without spaces. Chinese and Korean come out a syllable each."""
    if not token.isascii():
        token = _SYLLABLE.sub(" ", anyascii(token)).lower()
    return _WORD.findall(token.replace("'", "").replace("`", "").replace("b&b", "bb"))


def name_words(token: str) -> list[str]:
    return [NAME_SPELLINGS.get(word, word) for word in _pieces(token) if word not in FILLERS]


def address_words(token: str) -> list[str]:
    words = (ADDRESS_SPELLINGS.get(word, word) for word in _pieces(token) if word not in FILLERS)
    return [
        word.lstrip("0") or word if word.isdigit() else word.removesuffix("strasse").removesuffix("str")
        for word in words
        if word not in STREET_WORDS
    ]


KINDS = (
    dict.fromkeys(LODGING, Kind.LODGING)
    | dict.fromkeys(FACILITIES, Kind.FACILITY)
    | dict.fromkeys(VARIANTS, Kind.VARIANT)
    | dict.fromkeys(BRANDS, Kind.BRAND)
    | dict.fromkeys(OFFSHOOTS, Kind.OFFSHOOT)
)


def kind_of(word: str) -> Kind:
    return Kind.NUMBER if word.isdigit() else KINDS.get(word, Kind.ORDINARY)
