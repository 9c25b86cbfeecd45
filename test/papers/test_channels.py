"""The images of the triangle paper's channels."""

from support.paper_frames import make_frames


def test_the_figure_marks_the_face_and_each_hand_on_a_white_triangle():
    figure = make_frames([300])[0].render_channel("figure", dominant=1)
    positions = {
        "face": (1, 64),
        "dominant": (75, 64),
        "other": (126, 100),
        "inside": (88, 80),
        "outside": (5, 5),
    }
    assert [figure[position].tolist() for position in positions.values()] == [
        [0, 255, 0],
        [255, 0, 0],
        [0, 0, 255],
        [255, 255, 255],
        [0, 0, 0],
    ]
