"""Rebuilds the int8 tracking networks: python -m sign_perception.training.tracking DATA OUT."""

import argparse
from pathlib import Path

from sign_perception.core.files import require_new_path, write_atomically
from sign_perception.tracking.body import BODY_OUTPUT_COUNT
from sign_perception.tracking.hand import HAND_OUTPUT_COUNT
from sign_perception.tracking.network import prune_outputs
from sign_perception.tracking.weights import (
    BODY_NETWORK,
    HAND_NETWORK,
    QUANTISED_FILES,
    load_networks,
)
from sign_perception.training.tracking.calibration import collect_calibration_crops
from sign_perception.training.tracking.editable_graph import Op
from sign_perception.training.tracking.prune import prune_inactive_channels
from sign_perception.training.tracking.quantise import quantise_network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains asl_words_video")
    parser.add_argument("out", type=Path, help="a new directory")
    args = parser.parse_args()
    require_new_path(args.out)
    networks = load_networks()
    crops = collect_calibration_crops(args.data, networks)
    body = prune_outputs(networks[BODY_NETWORK], BODY_OUTPUT_COUNT)
    hand = prune_outputs(networks[HAND_NETWORK], HAND_OUTPUT_COUNT)
    for name, model, first_float_op in (
        (BODY_NETWORK, body, Op.MAX_POOL_2D),
        (HAND_NETWORK, prune_inactive_channels(hand, crops[HAND_NETWORK]), Op.MEAN),
    ):
        with write_atomically(args.out / QUANTISED_FILES[name]) as file:
            file.write(quantise_network(model, crops[name], first_float_op))
        print(f"{QUANTISED_FILES[name]}: calibrated on {len(crops[name])} crops")


if __name__ == "__main__":
    main()
