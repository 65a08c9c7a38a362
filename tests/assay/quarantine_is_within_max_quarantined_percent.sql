select
    feed,
    quarantined_percent
from {{ ref('audit_ledger') }}
where quarantined_percent > max_quarantined_percent
