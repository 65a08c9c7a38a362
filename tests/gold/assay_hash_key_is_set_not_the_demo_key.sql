-- Anyone can recompute dim_customers.email_hash under the demo key. Set ASSAY_HASH_KEY to a secret.
{{ config(severity='warn') }}

select 'ASSAY_HASH_KEY is not set' as problem
where getvariable('assay_uses_demo_key')
