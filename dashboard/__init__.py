"""Everything that knows Flask: the API, the staff screens, webhooks, public pages and the command line."""

import gc

# Importing makes a million objects that live for ever, and by default the collector spends a fifth of a start on them.
gc.set_threshold(10_000, 20, 20)
