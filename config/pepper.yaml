# Pepper's front camera, as naoqi_driver2 publishes it. docs/cameras.md says how to get VGA.
/**:
  ros__parameters:
    image_topic: /camera/front/image_raw
    # Set this to true where the images cross Wi-Fi and the driver has image_transport's plugins.
    compressed: false
    language: ase
