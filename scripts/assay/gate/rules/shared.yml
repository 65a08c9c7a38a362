title: Feeds and gold models alike
of: feed
rules:
  unit-changed:
    is: error, breaking-consumers
    needs: patch
    says: A column's `unit` changed or is gone.
    fix: Keep the unit, and put the other in a new column.
    before: {columns: {amount: {data_type: integer, unit: USD}}}
    after: {columns: {amount: {data_type: integer, unit: cents}}}
  pii-removed:
    is: error, breaking-consumers
    says: A column loses its `pii` mark, so its values may be shown.
    fix: Keep the mark. If it was wrong, record a waiver.
    before: {columns: {email: {data_type: varchar, pii: true}}}
    after: {columns: {email: {data_type: varchar}}}
  label-added:
    is: notice, safe
    says: A `unit`, a `pii` mark or a grain is stated for the first time.
    before: {columns: {amount: {data_type: integer}}}
    after: {columns: {amount: {data_type: integer, unit: USD}}}
  owner-changed:
    is: notice, safe
    says: It has another owner.
    before: {owner: {team: checkout, email: checkout@example.com}}
    after: {owner: {team: payments, email: payments@example.com}}
  sunset-missing:
    is: error, breaking-consumers
    of: model
    says: A version with breaking changes became the latest, and the old one has no sunset.
    fix: Give the old version a `deprecation_date`.
    before: {columns: {note: {data_type: varchar}}, versions: [{v: 1}]}
    after: {columns: {note: {data_type: varchar}}, versions: [{v: 1}, {v: 2, columns: [{include: all, exclude: [note]}]}]}
  sunset-too-soon:
    is: error, breaking-consumers
    says: A new sunset gives less than the notice period.
    fix: Give more notice.
    before: {version: 1.0.0}
    after: {version: 2.0.0, previous: [{version: 1.0.0, sunset: 2020-01-01}]}
  sunset-moved-earlier:
    is: error, breaking-consumers
    says: A sunset is earlier than was announced.
    fix: Keep the date that was announced.
    before: {version: 2.0.0, previous: [{version: 1.0.0, sunset: 2099-12-31}]}
    after: {version: 2.0.0, previous: [{version: 1.0.0, sunset: 2099-06-30}]}
  sunset-announced:
    is: notice, safe
    says: A sunset is set with enough notice, put off, or lifted.
    before: {version: 2.0.0, previous: [{version: 1.0.0, sunset: 2099-06-30}]}
    after: {version: 2.0.0, previous: [{version: 1.0.0, sunset: 2099-12-31}]}
  version-removed:
    is: error, breaking-consumers
    says: A version is gone before its sunset.
    fix: Keep it until its sunset has passed.
    before: {version: 2.0.0, previous: [{version: 1.0.0, sunset: 2099-12-31}]}
    after: {version: 2.0.0}
  version-retired:
    is: warning, undecidable
    says: A version is gone after its sunset. A feed's stored records of that version are then judged by a newer one.
    fix: For a feed, keep it under `previous`, or see with `--backtest` that its records stay valid.
    before: {version: 2.0.0, previous: [{version: 1.0.0, sunset: 2020-01-01}]}
    after: {version: 2.0.0}
