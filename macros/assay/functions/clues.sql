{# The locales of all of a delivery's columns at once. A clue is a cell that may show something of its column's. #}
{% macro clue_functions() %}
create macro assay_clue(place, text, is_date) as
    {':at': place, 'text': text, 'is_date': is_date};

create macro assay_number_clue(place, text, kind) as
    assay_clue(place, case when kind = 'cell' and (contains(text, ',') or contains(text, '.')) then text end, false);

create macro assay_date_clue(place, text, kind) as
    assay_clue(place, case when kind = 'cell' and text not like '____-__-__%' then text end, true);

create macro assay_evidence(text, is_date) as
    case when is_date then assay_date_evidence(text, 'cell') else assay_number_evidence(text, 'cell') end;

-- An aggregate with the members of both kinds of tally.
create macro assay_clue_tally(evidence, text) as
    {
        {{ assay.number_tally_members() | indent(8) }},
        {{ assay.date_tally_members() | indent(8) }}
    };

-- An aggregate over a column's tallies. Null if it shows nothing itself.
create macro assay_own_locale(tally) as
    case
        when sum(tally.day_first.cells + tally.month_first.cells) > 0 then assay_date_locale(tally)
        when sum(tally.point.cells + tally.comma.cells) > 0 then assay_number_locale(tally)
    end;

-- An aggregate: the `own` locale of the column that is `wanted`, or else the one `shared` by the row of all columns.
create macro assay_locale_at(place, wanted, own, shared) as
    coalesce(max(case when place = wanted then own end), max(case when place is null then shared end));
{% endmacro %}
