"""Webhooks: the feed's changes, posted to the app's endpoints. Providers' callbacks are in `dashboard.webhooks`."""
