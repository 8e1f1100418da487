"""Entry point for a WSGI server: `gunicorn wsgi:app`. Run `zvonek worker` beside it."""

from dashboard.app import create_app

app = create_app()
