# The least notice, in days, that the users of a version get before its sunset.
notice_days: 30

# Each lets one finding of `assay check` through, until the end of the day it expires (UTC).
waivers:
#  - rule: model-column-removed
#    subject: my_mart.fax_number
#    reason: Always null, and no consumer reads it.
#    approver: Finance
#    expires: 2027-01-31
