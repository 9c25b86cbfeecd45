"""Conversion of boxes to vision_msgs, which is an optional dependency."""

from std_msgs.msg import Header
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from sign_perception.core.observation import Observation

MESSAGE_TYPE = Detection2DArray


def make_detections_message(observation: Observation | None, header: Header) -> Detection2DArray:
    """Return the boxes in pixels of the camera's own image, to which `header` refers."""
    message = Detection2DArray(header=header)
    if observation is None:
        return message
    for name, box in observation.boxes.items():
        if box:
            result = ObjectHypothesisWithPose()
            result.hypothesis.class_id, result.hypothesis.score = name, box.score
            detection = Detection2D(
                header=header, results=[result], id=f"{observation.signer_id}/{name}"
            )
            box = observation.to_camera_box(box)
            detection.bbox.center.position.x, detection.bbox.center.position.y = box.centre
            detection.bbox.size_x, detection.bbox.size_y = box.size
            message.detections.append(detection)
    return message
