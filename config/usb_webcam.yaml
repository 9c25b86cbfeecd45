# A USB webcam, as usb_cam or v4l2_camera publishes it with no namespace.
/**:
  ros__parameters:
    image_topic: /image_raw
    compressed: false
    language: ase
