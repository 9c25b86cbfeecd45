"""The acoustic model of a spelled word: how well each letter sequence explains its steps.

Steps are pooled into chunks whose weights are relative to the signer's own pace, so that a letter
held for 3 s and one held for 0.1 s carry the same evidence. A letter is *anchored* at one chunk,
which must show that letter, and *absorbs* the chunks around it, which may show that letter or a
gap. Two letters are separated by a boundary, which is cheap at a transition or, for a double
letter, at a repetition. All scores are logarithmic, and paths are combined by their maximum.
"""

from itertools import pairwise

import numpy as np

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.core.config.letters import SearchConfig
from sign_perception.model_store.alphabet import Alphabet

GAP = -1
NO_LETTER = -1
CHANGE, RELEASE, TWIN, START = range(4)
"""What the boundary between two letters requires: a transition, a repetition, or, between a
twin and a dynamic letter that words contain together, and before the first letter, nothing."""
CHUNKS_PER_RUN = 3
REPETITION_EVIDENCE = 1.25
"""One step of repetition is as much evidence of a release as this many steps of transition."""


def find_runs(
    states: FloatArray, *, skips_single_steps: bool = False
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the start, length and letter index (or `GAP`) of each run in `states` (T, K + 3).

    With `skips_single_steps`, a single step of a letter inside a gap is part of that gap.
    """
    letters = states[:, :-3]
    labels = np.where(letters.sum(axis=1) > 0.5, letters.argmax(axis=1), GAP)
    if skips_single_steps:
        labels[1:-1][(labels[:-2] == GAP) & (labels[2:] == GAP)] = GAP
    starts = np.flatnonzero(np.diff(labels, prepend=GAP - 1))
    return starts, np.diff(starts, append=len(labels)), labels[starts]


class Lattice:
    """Forward scores are arrays (N, R + 1): one row per prefix, one column per chunk count."""

    def __init__(self, states: FloatArray, alphabet: Alphabet, config: SearchConfig) -> None:
        """`states` (T, K + 3) holds one `LetterScores.to_states()` per step."""
        _, lengths, labels = find_runs(states)
        letter_steps = estimate_letter_steps(lengths[labels != GAP])
        is_sustained = letter_steps >= config.sustained_steps
        starts, lengths, labels = find_runs(states, skips_single_steps=is_sustained)
        counts = np.minimum(lengths, CHUNKS_PER_RUN)
        runs = np.repeat(np.arange(len(starts)), counts)
        parts = np.arange(len(runs)) - np.repeat(counts.cumsum() - counts, counts)
        edges = starts[runs] + parts * lengths[runs] // counts[runs]
        means = np.add.reduceat(states, edges) / np.diff(edges, append=len(states))[:, None]
        peaks = np.maximum.reduceat(states[:, -3:-1], edges)
        full_steps = np.interp(letter_steps, config.letter_steps, config.full_steps)
        duration_weight = np.interp(letter_steps, config.letter_steps, config.duration_weights)
        relative_lengths = np.minimum(lengths / full_steps, 1)
        is_dynamic = [bool(letter.motions) for letter in alphabet.letters.values()]
        factors = np.where([*is_dynamic, False], config.dynamic_factor, 1)  # The last is `GAP`.
        weights = config.absorption_weight * (relative_lengths * factors[labels] / counts)[runs]

        letters, (transition, repetition, idle) = means[:, :-3].T, means[:, -3:].T
        twins = np.array(
            [[a.twin == b for b in alphabet.letters] for a in alphabet.letters.values()]
        )
        gap = transition + repetition + config.idle_absorption * idle
        # A sustained run is a letter, even if the scorer leaves some probability for a gap.
        gap **= 1 + (np.minimum(lengths / config.sustained_steps, 1) * (labels != GAP))[runs]
        gap += config.min_probability
        follows = np.array([letter.follows_twin for letter in alphabet.letters.values()])
        kinds = np.where(twins.T, np.where(follows, TWIN, RELEASE), CHANGE)
        self._boundary_kinds = np.where(twins @ twins.T, TWIN, np.maximum(kinds, kinds.T))
        np.fill_diagonal(self._boundary_kinds, RELEASE)
        bases = np.append(np.where(twins.any(axis=1), twins.argmax(axis=1), range(len(twins))), GAP)
        own_twins, own_movers = twins @ letters, twins.T @ letters
        letters = letters + config.twin_confusion * (own_twins + own_movers)
        absorbed = np.log(letters + gap + config.twin_absorption * own_twins) * weights
        best = absorbed.max(axis=0)
        self._totals = np.pad((absorbed - best).cumsum(axis=1), [(0, 0), (1, 0)])
        self.empty_score = float((np.log(gap) * weights - best).sum())
        """The score of the sequence with no letters."""
        self._anchors = config.anchor_weight * np.log(letters + config.min_probability)
        anchor_lengths = np.where(
            labels == GAP, np.minimum(relative_lengths, 1.5 / full_steps), relative_lengths
        )
        self._anchors += duration_weight * np.log(anchor_lengths[runs])
        if is_sustained:  # A deliberate motion lasts longer than a tremor.
            self._anchors[is_dynamic] += np.log(np.minimum(lengths / full_steps, 1))[runs]
        self._anchors *= factors[:-1, None]

        peaks = np.pad(peaks, [(1, 1), (0, 0)])
        transition, repetition = np.maximum(peaks[1:], peaks[:-1]).T
        releases = np.append(
            _score_releases(states, starts, bases[labels], config)[runs] * (parts == 0), 0
        )
        change = transition + repetition + config.min_transition
        double = repetition + releases + config.transition_as_repetition * transition
        twin = change + config.twin_transition
        boundaries = np.log(np.minimum([change, double + config.min_repetition, twin], 1))
        boundaries *= config.boundary_weight
        boundaries[[RELEASE, TWIN]] += config.release_reward * releases
        self._boundaries = np.vstack([boundaries, np.zeros(len(releases))])
        self.chunk_count = len(runs)

    def make_initial_scores(self) -> FloatArray:
        """Return the forward scores (1, R + 1) of the empty prefix."""
        return np.where(np.arange(self.chunk_count + 1) == 0, 0, -np.inf)[None]

    def extend_prefixes(self, forward: FloatArray, last: IntArray, letters: IntArray) -> FloatArray:
        """Return the forward scores of prefixes ending in `last`, extended by `letters` (N,)."""
        kinds = np.where(last == NO_LETTER, START, self._boundary_kinds[last, letters])
        totals = self._totals[letters]
        entered = np.maximum.accumulate(forward + self._boundaries[kinds] - totals, axis=1)
        anchored = np.maximum.accumulate(entered[:, :-1] + self._anchors[letters], axis=1)
        extended = np.full_like(forward, -np.inf)
        extended[:, 1:] = anchored + totals[:, 1:]
        return extended

    def score_sequence(self, letters: list[int]) -> float:
        """Return the acoustic score of the whole word `letters`."""
        forward = self.make_initial_scores()
        for last, letter in pairwise([NO_LETTER, *letters]):
            forward = self.extend_prefixes(forward, np.array([last]), np.array([letter]))
        return float(forward[0, -1])


def _score_releases(
    states: FloatArray, starts: IntArray, labels: IntArray, config: SearchConfig
) -> FloatArray:
    """Return, per run, the certainty that it is a movement which returns to the same hand shape."""
    transition, repetition = np.add.reduceat(states[:, -3:-1], starts).T
    returns = np.zeros(len(labels), bool)
    returns[1:-1] = (labels[1:-1] == GAP) & (labels[:-2] == labels[2:])
    evidence = (transition + REPETITION_EVIDENCE * repetition) / config.release_steps
    return np.asarray(returns * np.minimum(evidence, 1) ** 3)


def estimate_letter_steps(lengths: IntArray) -> float:
    """Return the typical duration of a letter, given letter runs of `lengths`.

    It is a median that discounts short runs, and the longest one, which may be a final hold.
    """
    if len(lengths) < 2:
        return float(lengths.sum())
    lengths = np.sort(lengths)
    lengths[-1] = min(lengths[-1], 2 * lengths[-2])
    totals = np.sqrt(lengths).cumsum()
    return float(lengths[totals.searchsorted(totals[-1] / 2)])
