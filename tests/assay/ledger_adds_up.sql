-- Every record that landed has exactly one fate.
select
    feed,
    rows_landed
from {{ ref('audit_ledger') }}
where
    rows_landed is distinct from (
        rows_current + rows_superseded + rows_duplicate
        + rows_deleted + rows_quarantined + rows_withdrawn
    )
