-- For the feeds whose contract sets no limit.
{{ config(severity='warn') }}

select
    feed,
    quarantined_percent
from {{ ref('audit_ledger') }}
where max_quarantined_percent is null and quarantined_percent > 5
