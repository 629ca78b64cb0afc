with exported as (
    select
        *,
        {{ legacy_guest_id('guest_id_og') }} as guest_id,
        cast(null as text) as chain_id,
        'legacy' as source_system,
        cast(null as timestamptz) as synced_timestamp
    from {{ source('legacy.guests') }}
)

select {{ guest_columns() }} from exported
