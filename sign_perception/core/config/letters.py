"""Thresholds of fingerspelling."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SearchConfig:
    """Weights of the whole-word search. Scores and margins are natural logarithms.

    The weights are fitted to out-of-fold scores by `python -m benchmarks.spelling_tuning`, so that
    the posterior of a word is a calibrated confidence.
    """

    twin_margin: float = 1.0
    """The acoustic deficit up to which the live letters decide on a static twin. Not fitted."""
    anchor_weight: float = 0.8
    """The weight of a letter's probability at the chunk that it is anchored to."""
    absorption_weight: float = 1.25
    """The weight of one full-length run in explaining the steps around the anchors."""
    boundary_weight: float = 0.8
    """The weight of the evidence for a transition or a repetition between two letters."""
    letter_steps: tuple[float, ...] = (6, 16, 60)
    """Typical letter durations, in steps, between which the next two fields are interpolated."""
    full_steps: tuple[float, ...] = (1.5, 6, 36)
    """The length from which a run has full weight. Slow spellers keep a more even rhythm."""
    duration_weights: tuple[float, ...] = (0.15, 0.9, 1.3)
    """The weight of the penalty on anchoring a letter to a shorter run."""
    sustained_steps: float = 10.0
    """In a letter run of this length, the probability of a gap is squared."""
    min_probability: float = 1e-4
    """The floor of every state probability, which bounds the cost of one misread letter."""
    min_transition: float = 0.02
    """The probability of a change of letter where the scorer reports no transition."""
    min_repetition: float = 0.002
    """The probability of a double letter where the scorer reports no movement."""
    transition_as_repetition: float = 0.07
    """The probability that a reported transition doubles a letter."""
    release_steps: float = 8.0
    """A transition of this many steps that returns to the same letter is a repetition."""
    release_reward: float = 4.5
    """The reward for ending a letter at such a repetition, and so the cost of ignoring it."""
    idle_absorption: float = 0.5
    """The probability that a step reported as idle holds no letter."""
    twin_absorption: float = 0.5
    """The probability that a twin next to its dynamic letter is only that letter's start or end."""
    twin_transition: float = 0.6
    """The probability that a twin and its dynamic letter are two letters, with no release."""
    dynamic_factor: float = 2.0
    """The factor on all evidence about a dynamic letter, which its twin always dilutes."""
    twin_confusion: float = 0.01
    """The probability that a dynamic letter is scored as its twin, or the reverse."""
    character_weight: float = 0.6
    """The weight of the character model."""
    uniform_share: float = 0.1
    """The share of a uniform distribution in the character model, which bounds its costs."""
    letter_bonus: float = 0.7
    """Added per letter, against the character model's preference for short words."""
    empty_prior: float = -3.0
    """The log-prior of a raised hand that spells nothing."""
    digit_switch_cost: float = 4.0
    """The cost, in free spelling, of a digit next to a letter."""
    beam_width: int = 20
    """The number of prefixes that free spelling keeps."""
    search_margin: float = 8.0
    """Prefixes that are further below the best word are dropped."""
    entry_beam_width: int = 32
    """The number of prefixes of expected entries that are kept."""
    entry_search_margin: float = 40.0
    """It is wide, so that `alternatives` also ranks entries that do not match."""
    entry_prior: float = 6.5
    """The log-prior of the whole list, on the scale of the weighted character model."""
    entry_count_offset: float = 10.0
    """Added to the entry count, so that a list of one entry does not attract every word."""
    max_entry_advantage: float = 8.5
    """An entry may explain the hand worse than free spelling does by at most this much."""
    max_indel_advantage: float = 4.0
    """The same limit for adding or dropping letters of a clear word, which costs less evidence."""
    clear_confidence: float = 0.85
    """The posterior from which a freely spelled word is clear."""
    min_match_confidence: float = 0.65
    """The posterior at which an entry matches. It is above 0.5, so that a tie is no match."""


@dataclass(frozen=True)
class LetterConfig:
    """Thresholds of fingerspelling."""

    search: SearchConfig = field(default_factory=SearchConfig)
    word_threshold: float = 0.6
    """A spelled word of lower confidence is rejected, unless the user sets `threshold`."""

    spelling_line: float = 1.5
    """No letter is read further below the nose, in body units. A hanging hand resembles m."""
    hand_switch_palms: float = 1.2
    """The other hand becomes the spelling hand when it is this many palm lengths higher."""
    hand_switch_delay_s: float = 0.3
    """A lost spelling hand is awaited for this long while the other hand stays raised."""
    drop_palms: float = 2.5
    """A hand this many palm lengths below its letters is lowered. A bounce, j or p needs less."""
    falling_palms: float = 1.5
    """A hand that is lost this many palm lengths below its letters has left the image downward."""
    lowered_timeout_s: float = 0.25
    """A hand that is lowered for this long ends the word."""
    lost_timeout_s: float = 0.45
    """A hand that is missing for this long ends the word, if no body is in view."""
    raised_arm_timeout_s: float = 0.8
    """The same timeout while the arm is still raised, where the tracker has lost the hand."""
    min_pause_probability: float = 0.7
    """Above this probability of "no letter", a step counts toward `word_pause_s`."""
    continuation_s: float = 0.9
    """Added to `word_pause_s` for the wait between the words of one expected entry."""

    min_letter_s: float = 0.07
    """The evidence, as probability times duration, that a live letter needs."""
    min_motion_s: float = 0.15
    """The evidence that a live dynamic letter needs."""
    hold_fraction: float = 0.15
    """A live letter needs this fraction of the previous letter's duration, to skip transients."""
    max_letter_s: float = 0.35
    """The upper limit of that requirement."""
    min_transition_s: float = 0.015
    """The evidence of a transition that separates two live letters."""
    sustained_letter_s: float = 1.0
    """The evidence at which a live letter needs no transition before it."""
    min_repetition_s: float = 0.12
    """The evidence of a repetition that doubles a live letter."""
    min_release_s: float = 0.28
    """The evidence of a transition that separates two live letters of one hand shape."""
    twin_wait_s: float = 0.4
    """A static letter that starts a dynamic one is withheld for this long."""
    motion_onset_probability: float = 0.1
    """It stays withheld while the dynamic letters together are more probable than this."""
    first_twin_wait_s: float = 1.0
    """The wait for the first letter of a word, and after another twin."""

    max_letters: int = 64
    """A longer word is rejected as `too_long`."""
    min_attempt_s: float = 0.5
    """A hand that is raised for less time, and gives no live letter, gives no event."""
    min_letter_share: float = 0.44
    """A word of one or two letters must fill this share of its time, or it is taken for a sign."""
    deliberate_letters_s: float = 0.7
    """Letters that last this long together are exempt from `min_letter_share`."""
    min_visible_share: float = 0.7
    """An unread word whose hand was visible for less of its time is `hands_not_visible`."""
    too_fast_hold_s: float = 0.11
    """An unread word whose median letter lasted at most this long is `too_fast`."""
