"""The names on the ROS graph. All but DIAGNOSTICS are relative, so a namespace moves them."""

TEXT = "sign_text"
LETTERS = "sign_letters"
EVENTS = "sign_events"
KEYPOINTS = "sign_perception/keypoints"
DETECTIONS = "sign_perception/detections"
CROPS = "sign_perception/crops"
TRIANGLE = "sign_perception/triangle"
SKELETON = "sign_perception/skeleton"
ANNOTATED = "sign_perception/annotated"
TEACH = "sign_perception/teach"
PROMPT = "sign_perception/prompt"
SPEECH = "speech"
VOICES = "humans/voices"
DIAGNOSTICS = "/diagnostics"
PEPPER_CAMERA = "/camera/front/image_raw"

OUTPUT_IMAGE_TOPICS = (ANNOTATED, CROPS, SKELETON)
