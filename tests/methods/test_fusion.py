"""A wearable tells how someone moves, and the home's sensors where. It takes both to name it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from household import home_of
from hypothesis import given, settings
from hypothesis import strategies as st
from puppet import ACTIONS, acted

import harken
from harken import HarkenError, HarkenWarning, Tracker
from harken.data.dataset import Dataset, Source
from harken.data.episodes import Episodes
from harken.data.recording import Signal
from harken.data.units import Kind
from harken.datasets.simulation import simulate
from harken.learning.pooling import Pool
from harken.methods.alarms import Alarms
from harken.methods.contract import Impact
from harken.report.tables import falls_sentence

PARTS = [(how, where) for how in ("walking", "standing") for where in ("hall", "kitchen")]


def visit(seed):
    order = [PARTS[n % 4] for n in np.random.default_rng(seed).permutation(8)]
    script = [*((how, 12) for how, _ in order), ("fall", 1.2), ("lying", 12)]
    item, readings, episodes = simulate(script, name=f"visit{seed}", seed=seed), [], []
    for start_s, (how, where) in zip(range(0, 96, 12), order, strict=True):
        readings += [(start_s + s, where, on) for s, on in ((0, 1), (5, 0), (6, 1), (11, 0))]
        episodes.append(harken.Episode(start_s, start_s + 12, f"{how} in the {where}"))
    streams = (*item.recording.streams, home_of(readings).log)
    recording = replace(item.recording, streams=streams)
    return replace(item, recording=recording, episodes=Episodes([*episodes, *item.episodes.falls]))


VISITS = Dataset(Source("visits"), tuple(map(visit, range(4))))
GUEST = visit(9)
ACC, LOG = GUEST.recording.streams


@pytest.fixture(scope="module")
def fused(quick):
    return harken.train(VISITS, settings=quick["default"])


@pytest.fixture(scope="module", params=["default", "ioht-hld"])
def any_model(request, fused, quick):
    if request.param == "default":
        return fused
    return harken.train(VISITS, method=request.param, settings=quick[request.param])


def having(*streams):
    return replace(GUEST.recording, streams=streams)


def test_evaluate_shows_what_each_stream_adds(fused, tmp_path):
    evaluation = harken.evaluate(replace(VISITS, items=(GUEST,)), model=fused)
    rows = {row["streams"]: row for row in evaluation.to_dict()["streams"]}
    assert rows["all"]["accuracy"] > 0.9
    assert 0.3 < rows["only acc"]["accuracy"] < 0.75 > rows["only events"]["accuracy"] > 0.2
    assert [rows[name]["missed"] for name in ("all", "only acc", "only events")] == [0, 0, 1]
    harken.write_report(evaluation, tmp_path / "report.html")
    assert "only events" in (tmp_path / "report.html").read_text()


def test_ioht_hld_reads_both_too(any_model):
    scores = harken.evaluate(replace(VISITS, items=(GUEST,)), model=any_model)
    assert scores.activities.overall["accuracy"] > 0.75
    assert scores.falls.tally.missed == 0
    assert "other" not in any_model.activities


@settings(max_examples=5)
@given(st.integers(0, 10**6), st.booleans())
def test_chunking_never_changes_the_answer(any_model, seed, live):
    rng, samples = np.random.default_rng(seed), ACC[:]
    acc = replace(ACC, store=samples[(samples.time_s < 30) | (samples.time_s > 47.3)])
    tracker, episodes = Tracker(any_model, 0.0, live=live), []
    for start_s, end_s in pairwise([0, *np.sort(rng.uniform(0, 100, rng.integers(80))), 200]):
        episodes += tracker.advance(start_s).episodes
        chunks = [
            ("acc", acc.between(start_s, end_s)),
            ("events", LOG.events.between(start_s, end_s)),
        ]
        for name, chunk in chunks[:: rng.choice([1, -1])]:
            episodes += tracker.push(name, chunk).episodes
    episodes += tracker.finish(acc.end_s).episodes
    whole = harken.predict(any_model, having(acc, LOG), live=live).episodes
    assert [each[:3] for each in sorted(episodes)] == [each[:3] for each in whole]
    assert whole.activities[0].start_s == 0 and whole.activities[-1].end_s == acc.end_s
    assert all(a.start_s < a.end_s == b.start_s for a, b in pairwise(whole.activities))


def test_a_live_answer_is_final_within_its_bound_while_a_stream_drops_out(fused):
    tracker, missing = Tracker(fused, 0.0), []
    for now_s in np.arange(0, 60, 0.5):
        tracker.push("events", LOG.events.between(now_s, now_s + 0.5))
        tracker.push("acc", ACC.between(now_s, now_s + 0.5 * (not 20 <= now_s < 40)))
        tracker.advance(now_s + 0.5)
        assert now_s + 0.5 - tracker.current.end_s <= 6.5
        missing.append(tracker.missing)
    assert (missing[30], missing[70], missing[-1]) == ((), ("acc",), ())


def test_a_dropout_is_bridged_and_said_and_falls_are_not_called_checked(fused):
    samples = ACC[:]
    acc = replace(ACC, store=samples[(samples.time_s < 24) | (samples.time_s > 60)])
    prediction = harken.predict(fused, having(acc, LOG))
    assert "no_data" not in prediction.episodes.seconds_by_label()
    assert prediction.dropouts_s["acc"].tolist() == [[24, 60]]
    assert any("without acc for 36 s" in note for note in prediction.notes)
    assert falls_sentence(prediction) == "1 fall detected; falls not checked for 36.0 s"
    rooms = (each.activities for each in (prediction.episodes, GUEST.episodes))
    said, true = ([e[n].label.split()[-1] for n in e.index_at(np.arange(27, 60, 6))] for e in rooms)
    assert said == true


def test_a_gap_in_a_stream_that_only_watches_for_falls_is_said_too(fused):
    model = replace(fused, recognizer=fused.recognizer.reading(["events"]))
    prediction = harken.predict(model, having(replace(ACC, store=ACC.between(30, 200)), LOG))
    assert falls_sentence(prediction) == "1 fall detected; falls not checked for 30.0 s"


def test_the_home_goes_on_while_the_wearable_lies_on_a_table(fused):
    flat = np.random.default_rng(0).normal((0, 0, 9.8), 0.03, (200 * 50, 3))
    prediction = harken.predict(fused, having(Signal.evenly_sampled(ACC.kind, flat, 50), LOG))
    assert prediction.episodes[0].label.endswith(("hall", "kitchen"))
    assert prediction.unwatched_s.sum() > 90


def test_a_missing_stream_is_said(fused):
    worn, rooms = (harken.predict(fused, having(stream)) for stream in (ACC, LOG))
    assert any("without events" in note for note in worn.notes)
    assert len(worn.episodes.falls) == 1
    assert any("without acc" in note for note in rooms.notes)
    assert not rooms.falls_checked
    with pytest.raises(HarkenError, match="needs acceleration"):
        harken.predict(fused, having(replace(ACC, kind=Kind.ANGULAR_RATE)))


def test_a_fall_is_raised_without_waiting_for_a_silent_stream(fused):
    assert Episodes(Tracker(fused, 0.0).push("acc", ACC[:]).episodes).falls


def test_a_saved_model_gives_the_same_answers(any_model, tmp_path):
    harken.save_model(any_model, tmp_path / "saved")
    opened = harken.load_model(tmp_path / "saved")
    for live in (False, True):
        one, other = (harken.predict(m, GUEST.recording, live=live) for m in (opened, any_model))
        assert one.episodes == other.episodes


def test_a_stream_that_only_some_recordings_have_is_learned_from_those(quick):
    items = (*VISITS.items[:3], *VISITS.with_streams(["acc"]).items[3:])
    model = harken.train(replace(VISITS, items=items), settings=quick["default"])
    assert [need.name for need in model.needs] == ["acc", "events"]


def test_two_devices_each_watch_for_falls_and_one_fall_is_one_alarm(
    people, stranger, quick, tmp_path
):
    def both(item):
        (acc,) = item.recording.streams
        streams = replace(acc, device="hip"), replace(acc, device="neck", store=acc[:][::2])
        return replace(item, recording=replace(item.recording, streams=streams))

    model = harken.train(replace(people, items=tuple(map(both, people))), settings=quick["default"])
    harken.save_model(model, tmp_path / "saved")
    model, worn = harken.load_model(tmp_path / "saved"), both(stranger).recording
    hip, neck = worn.streams
    only_file = replace(neck, device="", file_device="neck")
    for streams in ((hip, neck), (hip,), (only_file,)):
        prediction = harken.predict(model, replace(worn, streams=streams))
        assert len(prediction.episodes.falls) == 1
    assert any("without hip_acc" in note for note in prediction.notes)


def test_alarms_from_streams_that_are_out_of_step_merge():
    impacts = [Impact(100, 0.9), Impact(20, 0.9), Impact(99, 0.99), Impact(22, 0.9)]
    assert [alarm.time_s for alarm in Alarms(0.5).among(impacts)] == [100, 20]


def test_a_camera_that_sees_nobody_leaves_it_to_the_wearable(puppets, quick):
    def worn(item):
        rng, length_s = np.random.default_rng(len(item.subject)), item.recording.end_s
        up = np.eye(3)[ACTIONS.index(item.episodes[0].label) % 3] * 9.8
        acc = Signal.evenly_sampled(
            Kind.ACCELERATION, rng.normal(up, 0.1, (int(50 * length_s), 3)), 50
        )
        return replace(
            item, recording=replace(item.recording, streams=(acc, *item.recording.streams))
        )

    with pytest.warns(HarkenWarning, match="No falls are learned from acc"):
        model = harken.train(
            replace(puppets, items=tuple(map(worn, puppets))), settings=quick["default"]
        )
    clip = worn(acted([ACTIONS[1]], 7)).recording
    acc, depth = clip.streams
    wall = harken.read(np.full((len(depth), 60, 80), 3000, np.uint16), fps=depth.timing.rate_hz)
    for streams, label in [
        ((acc, depth), ACTIONS[1]),
        ((depth,), ACTIONS[1]),
        ((acc, *wall.streams), ACTIONS[1]),
        (wall.streams, "not_seen"),
    ]:
        prediction = harken.predict(model, replace(clip, streams=streams))
        assert next(iter(prediction.episodes.seconds_by_label())) == label


def test_a_pool_multiplies_evidence_and_learns_whom_to_ignore():
    prior, said = np.array([0.8, 0.2]), np.array([[[0.5, 0.5], [0.3, 0.7]], [[0.5, 0.5], [0, 0]]])
    # Each of two even answers is four to one against the prior.
    assert Pool([1, 1], 1)(said, prior) == pytest.approx(
        np.array([[0.2, 0.8], [0.3, 0.7]]), abs=2e-3
    )
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=2000)
    guesses = [np.where(rng.random(2000) < right, truth, 1 - truth) for right in (0.9, 0.5)]
    good, bluffing = Pool.fit(np.eye(2)[guesses] * 0.8 + 0.1, np.full(2, 0.5), truth, 2000).weights
    assert good == pytest.approx(1, abs=0.15) and bluffing < 0.15
