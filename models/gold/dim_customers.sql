with
customers as (
    select * from {{ ref('silver_customers_history') }}
    where _valid_to is null
),

countries as (
    select * from {{ ref('countries') }}
),

pseudonymised as (
    select
        *,
        case
            when not _is_deleted then {{ assay.keyed_hash('lower(email)') }}
        end as email_hash
    from customers
)

select
    cast(pseudonymised.customer_id as bigint) as customer_id,
    cast(pseudonymised.email_hash as varchar(64)) as email_hash,
    cast(pseudonymised.country_code as varchar(2)) as country_code,
    cast(countries.country_name as varchar) as country_name,
    cast(pseudonymised.segment as varchar(20)) as segment,
    cast(pseudonymised.signed_up_date as date) as signed_up_date,
    cast(pseudonymised.accepts_marketing and not pseudonymised._is_deleted as boolean)
        as is_marketable,
    cast(pseudonymised._is_deleted as boolean) as is_deleted
from pseudonymised
left join countries on pseudonymised.country_code = countries.country_code
order by pseudonymised.customer_id
