from itertools import groupby, islice

import pytest

from sign_perception.core.errors import SignPerceptionError
from sign_perception.sources.sim.live import LIVE_FPS, LiveSigner
from sign_perception.tracking.tracker import Tracker


def test_a_signer_who_leaves_and_enters_at_once_is_a_new_visitor():
    signer, tracker = LiveSigner(), Tracker()
    signer.queue_text("<leave>")
    signer.queue_text("<enter>")
    frames = islice(signer.open_source().frames, 6 * LIVE_FPS)
    observations = [tracker.track(*frame) for frame in frames]
    signer_ids = [key for key, _ in groupby(o and o.signer_id for o in observations)]
    assert signer_ids[0] and None in signer_ids
    assert signer_ids[-1] not in (None, signer_ids[0])


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["王"], "cannot spell"),
        (["<leave>", "yes"], "<enter>"),
        (["<leave>", "<enter>"] * 51, "100"),
    ],
)
def test_a_text_that_cannot_be_signed_is_refused(texts, cause):
    signer = LiveSigner()
    with pytest.raises(SignPerceptionError, match=cause):
        for text in texts:
            signer.queue_text(text)
