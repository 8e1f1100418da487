"""Starts the long tests first, so that no process is left to finish one alone."""

LANES = (
    ("tests/browser/",),
    # These wait as much as they work, which suits a machine with fewer cores than processes.
    ("tests/chaos/", "tests/e2e/"),
    (
        "tests/dashboard/web/test_every_form.py",
        "tests/dashboard/admin/test_linked_numbers.py",
        "tests/dashboard/api/test_openapi.py",
        "tests/pipeline/recipients/consent/",
        "tests/pipeline/backup/",
        "tests/pipeline/monitoring/test_outages.py",
    ),
)


def long_ones_first(tests, processes):
    """xdist's `worksteal` gives each process an equal run of the list, and an idle one takes from the end of a run."""
    runs = [[] for _ in range(processes)]
    for number, paths in enumerate(LANES):
        runs[number % processes] += [test for test in tests if test.nodeid.startswith(paths)]
    short = [test for test in tests if not test.nodeid.startswith(sum(LANES, ()))]
    ordered = []
    for number, run in enumerate(runs):
        room = max((len(tests) - len(ordered)) // (processes - number) - len(run), 0)
        ordered += run + short[:room]
        del short[:room]
    return ordered + short
