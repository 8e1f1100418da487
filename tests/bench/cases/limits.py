"""Each stated limit, at the limit and one past it, in a process whose memory and processor time are capped.

`LIMITS_NAMED=pattern` tries only those whose name matches.
"""

import multiprocessing
import os
import re
import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pipeline.webhooks import urls
from templates_store.base.errors import UserError
from tests.bench.limits import LIMITS
from tests.fakes.receiver import look_up_loopback

MOST_BYTES, MOST_SECONDS = 2**30, 120
_inherited = {}


def attempt(number, size):
    """The refusal's words, if any, and the processor time and peak memory, the making of the input included."""
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    urls.look_up = look_up_loopback
    began, refusal = time.process_time(), None
    try:
        LIMITS[number].action(_inherited["site"], size)
    except UserError as error:
        refusal = str(error)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return refusal, f"{time.process_time() - began:.1f} s and {megabytes} MB"


def names_it(refusal, limit):
    return limit.says in refusal if limit.says else str(limit.most) in re.findall(r"\d+", refusal.replace(",", ""))


def run(bench):
    site = _inherited["site"] = bench.site("sqlite")
    site.send(site.template(key="plain"), "eva")
    site.service.close()
    data, clean = site.settings["data_dir"], Path(bench.folder(), "clean")
    shutil.copytree(data, clean)

    def capped(number, size):
        shutil.rmtree(data)
        shutil.copytree(clean, data)
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            try:
                return child.submit(attempt, number, size).result()
            except Exception as error:
                return "crashed", repr(error)[:200]

    for number, limit in enumerate(LIMITS):
        if (bench.full or not limit.is_slow) and re.search(os.environ.get("LIMITS_NAMED", ""), limit.name):
            (at, taking), (past, refusing) = capped(number, limit.most), capped(number, limit.most + 1)
            figures = f"{(at or 'taken')[:200]} in {taking}; one more in {refusing}: {(past or 'taken')[:200]}"
            is_met = at is None and past is not None and names_it(past, limit)
            bench.report(f"{limit.name}, {limit.most:,}", figures, "taken, then refused by name", is_met)
