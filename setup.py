from pathlib import Path

from setuptools import find_packages, setup

NAME = "sign_perception"
NODES = ("camera", "dialogue", "recognizer", "recorder", "screen", "speech_bridge", "tracker")


def list_data_files(root: str) -> list[tuple[str, list[str]]]:
    """Return the files under `root`, grouped by their install directory in `share`."""
    directories = [path for path in (Path(root), *Path(root).rglob("*")) if path.is_dir()]
    return [
        (f"share/{NAME}/{directory}", sorted(str(p) for p in directory.iterdir() if p.is_file()))
        for directory in directories
        if directory.name != "__pycache__"
    ]


setup(
    name=NAME,
    version="0.3.0",
    description="Sign language from a robot's camera, as text on a ROS 2 topic",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        NAME: [
            "py.typed",
            "nodes/support/*.xml",
            "sources/sim/*.npz",
            "evaluation/*.jinja",
            "web/*/*",
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *(files for root in ("launch", "config", "models") for files in list_data_files(root)),
    ],
    install_requires=[
        "ai-edge-litert>=2.1",
        "aiohttp>=3.8",
        "jinja2>=3",
        "joblib>=1.4",
        "matplotlib>=3.5",
        "mcap>=1.7",
        "numpy>=1.23.2",
        "opencv-python-headless>=4.8",
        "pillow>=9",
        "pip",
        "platformdirs>=2.5",
        "pydantic>=2.7",
        "rosbags>=0.11.7",
        "rosbags-image>=0.10",
        "ruamel.yaml",
        "tabulate>=0.8.9",
        "tqdm",
        "zstandard",
    ],
    extras_require={
        "train": [
            "huggingface-hub>=0.23",
            "keras>=3.10",
            "keras-tuner>=1.4.8",
            "safetensors>=0.4",
            "tensorboard",  # KerasTuner imports it, and does not ask for it.
            "tensorflow-cpu>=2.20; platform_machine == 'x86_64'",
            "tensorflow>=2.20; platform_machine != 'x86_64'",
        ],
        "cluster": ["distributed>=2024.1"],
        "test": ["hypothesis", "pytest"],
    },
    entry_points={
        "console_scripts": [
            f"sign-perception = {NAME}.cli.main:main",
            *(f"{node} = {NAME}.nodes.{node}:main" for node in NODES),
        ]
    },
    zip_safe=False,
)
