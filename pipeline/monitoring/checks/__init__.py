"""The checks behind the alerts. A check only reads."""

from pipeline.monitoring.checks import domains, intake, ledger, outages, outcomes, receipts, stalls, webhooks

ALL_CHECKS = [
    *domains.CHECKS,
    *intake.CHECKS,
    *ledger.CHECKS,
    *outages.CHECKS,
    *outcomes.CHECKS,
    *receipts.CHECKS,
    *stalls.CHECKS,
    *webhooks.CHECKS,
]
