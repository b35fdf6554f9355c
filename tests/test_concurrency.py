"""Long runs beside a simulated helix, checked against a simple reference."""

import collections
import multiprocessing
import random
import time

import pytest
from samples import COPY, UNRELATED, status_of, twins
from world import Note


def play_helix(log, stop, results):
    """Stores, edits and compacts until told to stop, and reports the notes that it expects to be live."""
    rng, mine, stored = random.Random(3), [], 0
    while not stop.is_set():
        roll = rng.random()
        if roll < 0.15:
            log.compact(meanwhile=lambda: time.sleep(rng.random() * 0.02))
        elif roll < 0.6 and mine:
            old = mine.pop(rng.randrange(len(mine)))
            new = None if len(mine) > 40 else old._replace(body=old.body + " Edited.")
            mine.extend([new] if log.edit(old, new) and new else [])
        else:
            stored += 1
            mine.append(
                Note(rng.choice(["kiln/deploy", "loom/export"]), f"Fact {stored}.", "2026-04-01T08:00")
            )
            log.store(mine[-1])
        time.sleep(rng.random() * 0.02)
    results.put(mine)


def test_a_thousand_approvals_and_undos_beside_a_busy_helix(bg):
    log, finding = twins(bg)
    original = log.live()
    processes = multiprocessing.get_context("fork")
    stop, results = processes.Event(), processes.Queue()
    helix = processes.Process(target=play_helix, args=(log, stop, results))
    helix.start()
    try:
        for turn in range(1000):
            bg.run("undo" if turn % 2 else "approve", finding)
            with log.locked():
                copies = [note.body for note in log.live()].count(COPY.body)
            assert copies == (2 if turn % 2 else 1), turn
    finally:
        stop.set()
    expected = results.get(timeout=60)
    helix.join()
    assert sorted(log.live()) == sorted(original + expected)


@pytest.mark.parametrize("seed", range(4))
def test_random_decisions_agree_with_a_reference(bg, seed):
    rng = random.Random(seed)
    log = bg.kb(*UNRELATED, *(note._replace(when="2026-03-01T08:00") for note in UNRELATED))
    reference = collections.Counter(log.live())
    retired, dismissed, done = {}, {}, collections.Counter()

    def text(note):
        return note.body.rsplit("\n", 1)[-1]

    def copies(of):
        return [note for note in reference.elements() if text(note) == of]

    for step in range(70):
        findings = bg.find("duplicate")
        for finding in findings:
            group = finding["notes"][0]["text"]
            assert len(finding["notes"]) == len(copies(group)), step
            if group in dismissed:
                assert len(copies(group)) >= 2 * dismissed.pop(group), "a dismissal came back without news"
        move = rng.choice(["store", "store", "tag", "compact", "approve", "approve", "dismiss", "undo"])
        if move == "store":
            note = rng.choice(UNRELATED)._replace(when=f"2026-05-01T{step // 60:02}:{step % 60:02}")
            log.store(note)
            reference[note] += 1
        elif move == "tag":
            old = rng.choice(sorted(reference.elements()))
            new = old._replace(body=f"[tags: t{step}]\n{text(old)}")
            if all(text(old) != text(gone[0]) for gone in retired.values()) and text(old) in dismissed:
                log.edit(old, new)
                reference.update({old: -1, new: 1})
        elif move == "compact":
            log.compact()
        elif move == "undo" and retired:
            finding = rng.choice(sorted(retired))
            bg.run("undo", finding)
            reference.update(retired.pop(finding))
            assert status_of(bg, finding) == "pending"
        elif move == "approve" and findings:
            finding = rng.choice(findings)
            group = copies(finding["notes"][0]["text"])
            if all(note.body == text(note) for note in group):
                bg.run("approve", finding["id"])
                (kept,) = [note for note in log.live() if text(note) == text(group[0])]
                group.remove(kept)
                retired[finding["id"]] = group
                reference.subtract(group)
        elif move == "dismiss" and findings:
            finding = rng.choice(findings)
            bg.run("dismiss", finding["id"])
            dismissed[finding["notes"][0]["text"]] = len(finding["notes"])
        else:
            continue
        done[move] += 1
        assert sorted(log.live()) == sorted(reference.elements()), (step, move)
    assert min(done[move] for move in ("approve", "undo", "dismiss")) > 0, done
