"""Seeded simulations. Each run is looked at after every batch of people, and ends at its first verdict."""

from random import Random

from pipeline.authoring.experiments.statistics import Rate, interval
from pipeline.authoring.experiments.verdict import Comparison, differences, judge

USUAL = {
    "opened": 0.4,
    "read": 0.3,
    "clicked": 0.08,
    "converted": 0.04,
    "bounced": 0.02,
    "unsubscribed": 0.01,
    "complained": 0.002,
}
BATCH = 50


def looks(chance, share, batches, **new_rates):
    """Each batch has a mood of its own, which moves every rate on both sides, as weekends and campaigns do."""
    people, counts = [0, 0], {name: [0, 0] for name in USUAL}
    for _ in range(batches):
        mood, new = chance.uniform(0.5, 1.5), sum([chance.random() < share for _ in range(BATCH)])
        for side, (size, rates) in enumerate([(BATCH - new, USUAL), (new, USUAL | new_rates)]):
            people[side] += size
            for name, rate in rates.items():
                counts[name][side] += sum([chance.random() < rate * mood for _ in range(size)])
        yield {name: Comparison(*map(Rate, each, people)) for name, each in counts.items()}


def first_difference(run):
    return next((judge(look) for look in run if any(differences(look))), None)


def looks_different_to_a_test_for_one_look(look):
    for old, new in look.values():
        if old.people and new.people:
            pooled = (old.hits + new.hits) / (old.people + new.people)
            if (old.value - new.value) ** 2 > 1.96**2 * pooled * (1 - pooled) * (1 / old.people + 1 / new.people):
                return True
    return False


def test_equal_versions_are_called_different_in_at_most_one_run_in_twenty():
    chance = Random(1)
    runs = [list(looks(chance, share, 40)) for share in (0.1, 0.5) for _ in range(100)]
    assert sum(first_difference(run) is not None for run in runs) <= 0.05 * len(runs)
    # The same looks do mislead an ordinary test.
    assert sum(any(map(looks_different_to_a_test_for_one_look, run)) for run in runs) > 0.5 * len(runs)


def test_a_real_difference_is_found_and_in_the_right_direction():
    chance = Random(2)
    better = [first_difference(looks(chance, 0.5, 200, clicked=0.12)) for _ in range(20)]
    assert {(each.kind, each.better_in) for each in better} == {("better", ("clicked",))}
    worse = [first_difference(looks(chance, 0.1, 200, complained=0.04)) for _ in range(20)]
    assert {(each.kind, each.harm) for each in worse} == {("worse", "complained")}


def test_an_interval_holds_the_true_rate_at_every_look_in_nineteen_runs_of_twenty():
    chance, misses = Random(3), 0
    for _ in range(100):
        count = 0
        for people in range(20, 420, 20):
            count += sum(chance.random() < 0.2 for _ in range(20))
            low, high = interval(Rate(count, people))
            if not low <= 0.2 <= high:
                misses += 1
                break
    assert misses <= 5
    low, high = interval(Rate(2000, 10_000))
    assert 0.18 < low < 0.19 and 0.21 < high < 0.22
    assert interval(Rate(0, 100))[0] == 0 < interval(Rate(0, 100))[1] < 0.1 and interval(Rate(5, 5))[1] == 1


def test_the_wait_is_about_what_it_takes_and_small_differences_end_as_alike():
    def clicks(old, new, people):
        return {"clicked": Comparison(Rate(old * people, people), Rate(new * people, people))}

    growth = judge(clicks(0.1, 0.13, 500)).growth
    assert judge(clicks(0.1, 0.13, 500 * growth * 0.9)).kind == "too_early"
    assert judge(clicks(0.1, 0.13, 500 * growth * 1.1)).kind == "better"
    assert judge(clicks(0.1, 0.1, 500)).kind == "too_early" and judge(clicks(0.1, 0.101, 100_000)).kind == "alike"
    first_alike = next(
        people for people in range(1000, 200_000, 1000) if judge(clicks(0.1, 0.1, people)).kind == "alike"
    )
    assert judge(clicks(0.1, 0.108, first_alike)).kind == "better", "a tenth would show even with bad luck"
    assert judge({}).kind == judge(clicks(0, 0, 500)).kind == "too_early"
    opens = {"opened": Comparison(Rate(4000, 10_000), Rate(3000, 10_000))}
    assert judge(clicks(0.1, 0.2, 10_000) | opens)[:3] == ("mixed", ("clicked",), ("opened",))
