-- Rules listed in `warn`, and unknown fields where they are allowed.
{{ config(severity='warn') }}

select
    feed,
    rows_warned
from {{ ref('audit_ledger') }}
where rows_warned > 0
