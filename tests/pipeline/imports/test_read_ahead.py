from contextlib import closing

import pytest

from pipeline.imports.job import ImportJob
from pipeline.imports.read_ahead import ReadAhead
from pipeline.imports.records import Row


def test_batches_come_in_order_at_most_one_ahead_and_a_fault_comes_in_its_turn():
    read, seen = [], []

    def batches():
        for number in range(5):
            read.append(number)
            yield [Row(number, [f"p{number}@example.com"])]
        raise OSError("the disk is gone")

    job = ImportJob("recipients", "list.csv", ["Email"], ["email"], "tests")
    with closing(ReadAhead(job, batches())) as ahead, pytest.raises(OSError, match="disk"):
        for (row,), _ in ahead:
            assert read == [*seen, row.number]
            seen.append(row.number)
            for _ in range(0 if row.number % 2 else 2):
                ahead.start()
    assert seen == [0, 1, 2, 3, 4]
