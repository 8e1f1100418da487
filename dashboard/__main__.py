"""Starts the `zvonek` command."""

from pipeline.base.loading import loading


def start() -> None:
    with loading():
        from dashboard.cli import main
    main()


if __name__ == "__main__":
    start()
