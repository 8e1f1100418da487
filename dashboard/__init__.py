"""Everything that knows Flask: the API, the staff screens, webhooks, public pages and the command line."""
