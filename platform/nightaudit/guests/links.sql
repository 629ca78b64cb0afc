-- From `profiles` and their normalised `emails` and `phones` to `links`: pairs that are one person.

create temp macro differ(detail) as coalesce(min(detail) <> max(detail), false);

-- An initial, a short form, a second name left out, or a letter inside dropped or swapped. Never
-- another letter: Mario and Maria, or Xiaoming and Xiaoling, are twins.
create temp macro may_be_one_name(a, b) as
    (starts_with(b, a) and (regexp_full_match(a, '[a-z]') or length(b) - length(a) >= 3))
    or (length(a) >= 5 and a[1] = b[1] and a[-1] = b[-1] and damerau_levenshtein(a, b) = 1
        and (length(a) <> length(b) or levenshtein(a, b) = 2));

create temp table contacts as
with given_contacts as (
    select profile, 'email' as kind, hash('email', email) as contact from emails
    union all
    select profile, if(is_mobile, 'mobile', 'phone'), hash('phone', number) from phones
    union all
    select profile, 'address', address from profiles semi join candidates using (profile) where address is not null
    union all
    select profile, 'membership', hash('membership', membership)
    from (select profile, unnest(memberships) as membership from profiles semi join candidates using (profile))
),

-- A contact with more names than a family has is an agency's, an office's or a placeholder.
private as (
    select
        contact,
        count(*) > 1 as recurs,
        -- A mobile number is known for one only where its country is.
        bool_or(kind in ('email', 'mobile', 'membership')) and not differ(birth_date) and not differ(generation)
            and not (differ(name) and differ(given)) as is_own
    from given_contacts inner join profiles using (profile)
    group by contact
    having count(distinct name) <= getvariable('max_names') and count(distinct family) <= getvariable('max_surnames')
)

select profile, kind, contact, recurs, is_own from given_contacts inner join private using (contact);

-- Words that are more often a surname. As a given name, one is likely in the wrong field, and the whole family's.
create temp table surnames as
select word
from (select given as word, -1 as vote from profiles union all select family, 1 from profiles)
group by word
having sum(vote) > 0;

-- Each use of a recurring contact, with all that could tell a parent from a child of the same name.
create temp table holders as
with details as (
    select
        profile,
        min(contact) filter (kind = 'email') as email,
        min(contact) filter (kind in ('mobile', 'phone')) as phone,
        min(contact) filter (kind = 'membership') as membership
    from contacts
    group by profile
)

select
    contact, kind, is_own, details.*, name, given, family, generation, birth_date, middle_initial,
    if(given in (from surnames), name, hash(given, generation)) as name_after_marriage
from contacts inner join details using (profile) inner join profiles using (profile)
where recurs;

create temp table links as
with born_together as (
    select list(profile) as members
    from holders
    where birth_date is not null
    group by contact, birth_date
    having not differ(name_after_marriage) or (count(distinct given) = 2 and may_be_one_name(min(given), max(given)))
    union all
    select list(profile) from holders where birth_date is not null group by contact, birth_date, name
),

-- Two profiles of one name that arrive together are one guest with two rooms, or two of a family.
arrived_together as (
    select contact, name
    from holders inner join stays using (profile)
    where is_live
    group by contact, name, property_id, check_in_date
    having differ(profile) and (not bool_and(is_own) or differ(email) or differ(phone))
),

-- Without birth dates to go by, a name and a contact are enough unless something points to two people.
uncontested as (
    select list(profile) as members
    from holders anti join arrived_together using (contact, name)
    group by contact, name
    having not (differ(birth_date) or differ(middle_initial))
        and (bool_and(is_own) or not (differ(email) or differ(phone) or differ(membership)))
),

-- Profiles that agree on both email and phone outlast a changed number elsewhere, and a changed surname.
agreeing_twice as (
    select list(profile) as members
    from holders anti join arrived_together using (contact, name)
    where kind = 'email' and phone is not null
    group by contact, phone, name_after_marriage
    having not (differ(birth_date) or differ(middle_initial) or differ(membership))
),

misspelt_surname as (
    select list(profile) as members
    from holders
    where kind <> 'address'
    group by contact, given, generation
    having not (differ(birth_date) or differ(middle_initial) or differ(email) or differ(phone))
        and count(distinct family) = 2 and min(length(family)) >= 4
        and damerau_levenshtein(min(family), max(family)) = 1
),

-- The guest of a booking that was carried over from the legacy system, under both of its profiles.
migrated as (
    select list(profile) as members
    from given_migrations inner join numbered using (guest_id) inner join profiles using (profile)
    group by res_id, name
),

bonds as (
    select members, true as by_birth_date from born_together
    union all
    select members, false from uncontested
    union all
    select members, false from agreeing_twice
    union all
    select members, false from misspelt_surname
    union all
    select members, false from migrated
)

select list_min(members) as profile, unnest(members) as other, by_birth_date from bonds where len(members) > 1;
