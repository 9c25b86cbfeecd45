"""Thresholds of the keypoint tracker.

A body unit is the shoulder width. A change level is the value of `RegionSnapshot.measure_change`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackingConfig:
    """Thresholds of the keypoint tracker."""

    min_body_score: float = 0.5
    """Presence score (0 to 1) below which the body network's output is discarded."""
    confident_body_score: float = 0.9
    """Presence score below which the detector must confirm a tracked body."""
    body_jump: float = 0.25
    """Body units. The detector must also confirm a body without hands whose face moves farther."""
    min_hand_score: float = 0.3
    """Presence score (0 to 1) below which the hand network's output is discarded."""
    max_hand_size: float = 1.1
    """Body units. A larger hand means that the pose detector took a close-up for a person."""
    static_level: float = 16
    """Change level below which a region differs by sensor noise only."""
    motion_level: float = 40
    """Change level above which something has moved in a region."""

    max_roll_deg: float = 55
    """Angle between the body and the image's vertical above which the image is rotated."""
    confident_person_score: float = 0.75
    """Detector score from which a person counts for the rotation and as a bystander."""
    certain_person_score: float = 0.94
    """Detector score that rules out a close-up of a hand. False bodies in those reach 0.92."""

    exposure_period_s: float = 0.2
    """Period at which the exposure is measured."""
    min_contrast: float = 100
    """Range of levels below which crops are stretched. Well-lit signers have 120 or more."""
    max_contrast_gain: float = 8
    """Limit of the stretch, which also amplifies sensor noise."""
    backlit_skin_level: float = 64
    """Level of the skin's highlights below which brighter surroundings are ignored."""
    dark_level: float = 50
    """Level of an image's 90th percentile below which the image is dark."""
    max_clipped_fraction: float = 0.08
    """Fraction of the skin that may be clipped to white. Beyond it, fingers are unreliable."""
    washed_out_level: float = 190
    """Median level of the skin's darkest channel from which clipping counts as overexposure."""
    overexposure_hold_s: float = 2.0
    """Duration for which hands stay withheld, so that no fragment of a sign is recognised."""

    search_period_s: float = 0.25
    """Period of the person detector while nobody is tracked and the image changes."""
    static_search_period_s: float = 4.0
    """Period of the person detector while an empty image does not change."""
    body_period_s: float = 0.29
    """Period of the body network. Optical flow moves the body between two calls."""
    still_body_period_s: float = 0.95
    """Period of the body network while the head and shoulders are still."""
    still_body_offset: float = 0.1
    """Body units. A body that has moved farther since its estimate is not still."""
    still_body_residual: float = 10
    """Grey levels. A body whose flow points differ more from their reference is not still."""
    moving_arm_period_s: float = 0.06
    """Period of the body network while an arm moves whose hand is not tracked."""
    palm_period_s: float = 1.0
    """Period of the palm detector while a body is tracked without any hand."""
    body_jump_timeout_s: float = 1.0
    """Duration for which a body estimate that has jumped to another person is ignored."""
    min_flow_step: float = 0.004
    """Body units a frame. A smaller optical flow of the body is noise."""
    still_flow_step: float = 0.02
    """Body units. After a smaller step, the optical flow pauses for `still_flow_period_s`."""
    still_flow_period_s: float = 0.09
    """Period of the optical flow while the body is nearly still."""
    flow_hand_clearance: float = 0.5
    """Region sides. A flow point nearer to a hand's centre would follow the hand."""

    hand_refresh_s: float = 0.5
    """Longest interval between two estimates of a hand whose pixels do not change."""
    raised_hand_level: float = 12
    """Change level at which a raised hand is estimated again."""
    resting_hand_level: float = 24
    """Change level at which a hand below the elbows is estimated again."""
    refinement_count: int = 2
    """Further estimates of a static hand that did not fit its crop."""
    min_wrist_visibility: float = 0.1
    """Visibility (0 to 1) of a body wrist below which no hand is searched there."""
    hand_momentum: float = 0.7
    """Fraction of a hand's last velocity by which its next region is extrapolated."""
    min_extrapolation: float = 0.1
    """Region sides. A shorter extrapolation is mostly keypoint jitter."""
    slow_frame_interval_s: float = 0.06
    """Frame interval above which there is time to refine a hand within the same frame."""
    active_hand_speed: float = 0.5
    """Body units a second. A raised hand with a faster keypoint marks the signer as active."""

    side_swap_margin: float = 0.5
    """Evidence that is needed to swap the left and right hand."""
    side_history_margin: float = 1.2
    """Further evidence for each established track: the body network confuses crossed arms."""
    side_history_s: float = 0.5
    """Age at which a hand track is established."""
    max_wrist_distance: float = 1.0
    """Region sides. A hand farther from both body wrists belongs to another person."""
    joined_hands_distance: float = 0.55
    """Region sides. Both body wrists this near to one hand mean that two hands overlap."""

    signer_hold_s: float = 2.0
    """Duration after the signer's last activity in which no bystander becomes the signer."""
    bystander_search_period_s: float = 1.0
    """Period of the person detector while the image changes. It doubles during signing."""
    bystander_period_s: float = 0.06
    """Period at which the tracked bystanders are checked for motion."""
    max_bystander_count: int = 2
    """Each moving bystander costs one call of the body network a period."""
    min_bystander_size: float = 0.7
    """Fraction of the nearest person's size. A smaller person is never the signer."""
    raised_wrist_offset: float = 1.7
    """Body units below the nose. A bystander's wrist above this line is raised."""
    min_bystander_wrist_visibility: float = 0.6
    """Visibility (0 to 1) below which a bystander's wrist is ignored."""
    signing_window_s: float = 0.4
    """Interval over which a bystander's wrists are compared, and a nearer person must stand."""
    signing_wrist_step: float = 0.15
    """Body units within that interval. A raised wrist that moves farther is signing."""
    walking_step: float = 0.08
    """Body units between two checks. A bystander whose face moves farther is walking."""

    occlusion_timeout_s: float = 2.0
    """Longest absence after which a person keeps the signer id."""
    max_occluded_displacement: float = 1.5
    """Body units that a person may move during such an absence."""
    max_appearance_distance: float = 0.17
    """Limit of `Appearance.compute_distance` after an absence. 95% of other people exceed it."""
    max_tracked_appearance_distance: float = 0.45
    """The same limit during uninterrupted tracking, where a false change would cut a sign."""

    confident_hand_score: float = 0.8
    """Presence score (0 to 1) at which the search for a hand in a photo stops."""
    min_photo_hand_size: float = 0.5
    """Fraction of the largest hand in a photo. A smaller hand belongs to another person."""


DEFAULT_TRACKING_CONFIG = TrackingConfig()
