{{ config(severity='warn') }}

{{ assay.late_feeds() }}
