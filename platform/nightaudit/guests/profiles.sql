-- From `guests` to `profiles`: each guest's details in a spelling that can be compared.

-- In Indic and Thai scripts the marks are vowels, so only the European alphabets lose them.
create temp macro unaccented(word) as
    if(regexp_matches(word, '[\p{Latin}\p{Greek}]'), strip_accents(word), nfc_normalize(word));

create temp macro words(written) as trim(regexp_replace(
    replace(translate(unaccented(lower(left(written, 200))), 'øłđı''’', 'oldi'), 'ß', 'ss'),
    '[^\pL\pM\pN]+', ' ', 'g'
));

create temp macro without_honorifics(name) as
    trim(regexp_replace(name, '^((mr|mrs|ms|miss|dr|prof) )+| (jr|jnr|junior|sr|snr|senior|ii|iii|iv)$', '', 'g'));

create temp macro generation_in(name) as
    nullif(regexp_replace(regexp_extract(name, ' (jr|jnr|junior|sr|snr|senior|ii|iii|iv)$', 1), '^([js]).*', '\1r'), '');

create temp table profiles as
with spelt as (
    select *, words(first_name) as first_words, words(last_name) as last_words from guests
),

named as (
    select
        *,
        regexp_replace(without_honorifics(first_words), '( [a-z])+$', '') as given,
        -- Müller is also written Mueller and Muller.
        regexp_replace(replace(without_honorifics(last_words), ' ', ''), '([aou])e', '\1', 'g') as family,
        coalesce(generation_in(last_words), generation_in(first_words), '') as generation
    from spelt
)

select
    profile,
    given,
    family,
    generation,
    -- The same whichever of the two fields each name was typed in.
    hash(list_sort([regexp_replace(replace(given, ' ', ''), '([aou])e', '\1', 'g'), family]), generation) as name,
    nullif(regexp_extract(first_words, ' ([a-z])$', 1), '') as middle_initial,
    if(year(birth_date) > 1901 and birth_date <> date '1970-01-01', birth_date, null) as birth_date,
    nullif(trim(email), '') as email,
    nullif(trim(phone_number), '') as phone_number,
    upper(trim(country)) as country,
    if(words(street) <> '' and words(postal_code) <> '', hash(replace(words(street || postal_code), ' ', '')), null) as address,
    memberships
from named
where given <> '' and family <> '' and is_anonymized is not true
    and not regexp_matches(given || ' ' || family, '\b(anonymi[sz]ed|anonymous|guest|tba|tbc|tbd|unknown|x{3,})\b');

-- The libraries are slow beside SQL, and most guests come once. They read only the contacts of profiles
-- that may share one with another.
create temp table candidates as
with contacts as (
    select
        profile,
        unnest([
            lower(nfc_normalize(regexp_extract(email, '([^<\s]*)@', 1))),
            right(regexp_replace(phone_number, '(?i:x|#|ext).*|\D', '', 'g'), 7),
            address::text
        ] || coalesce(memberships, [])) as contact
    from profiles
)

select distinct profile from contacts where contact <> '' qualify count(*) over (partition by hash(contact)) > 1;
