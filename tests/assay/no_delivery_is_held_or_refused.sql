{{ config(severity='warn') }}

select
    feed,
    delivery,
    status,
    reason
from {{ ref('audit_deliveries') }}
where needs_action
