"""The number of answers, the round-trip time and the memory for 1,000 questions over DDS."""

import json
import time
from collections import Counter

import numpy as np
import rclpy
from std_msgs.msg import String

from benchmarks.nodes import initialize_ros, read_cpu_s, read_memory_mb
from sign_perception.core import topics
from sign_perception.nodes.client import DialogueClient
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.nodes.tools.processes import start_node_process

QUESTION_COUNT = 1000
REPORT_INTERVAL = 250


def main() -> None:
    initialize_ros()
    node = rclpy.create_node("probe")
    client, answer_counts = DialogueClient(node), Counter[str]()
    touch_publisher = node.create_publisher(String, topics.TOUCH, 10)

    def touch_first_choice(message: String) -> None:
        if question := json.loads(message.data or "{}"):
            touch = {"id": question["id"], "text": question["choices"][0]}
            touch_publisher.publish(String(data=json.dumps(touch)))

    def count_answer(message: String) -> None:
        answer_counts[json.loads(message.data)["id"]] += 1

    def time_question(choices: list[str]) -> float:
        start_s, future = time.monotonic(), client.ask("Which one?", choices, timeout_s=300)
        rclpy.spin_until_future_complete(node, future)
        assert future.result().text == choices[0], future.result()
        return time.monotonic() - start_s

    node.create_subscription(String, topics.QUESTION, touch_first_choice, LATCHED_QOS)
    node.create_subscription(String, topics.ANSWER, count_answer, QUESTION_COUNT)
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice([*"abcdefghiklmnoprstu"], 8)) for _ in range(10_000)]
    with start_node_process("recognizer", {}) as process:
        time_question(["yes", "no"])
        start_cpu_s, durations_s = read_cpu_s(process.pid), []
        for index in range(1, QUESTION_COUNT + 1):
            durations_s.append(time_question(["yes", "no", *names[index : index + 3]]))
            if index == 1 or index % REPORT_INTERVAL == 0:
                print(f"after {index} questions: {read_memory_mb(process.pid)} MB", flush=True)
        cpu_ms = 1000 * (read_cpu_s(process.pid) - start_cpu_s) / QUESTION_COUNT
        print(f"{cpu_ms:.1f} ms of CPU a question; median {1000 * np.median(durations_s):.0f} ms")
        start_cpu_s = read_cpu_s(process.pid)
        time_question(names)
        print(f"{len(names)} choices: {read_cpu_s(process.pid) - start_cpu_s:.2f} s of CPU")
        rclpy.spin_until_future_complete(node, client.wait_for_signer(1.0))
    print(f"{QUESTION_COUNT + 2} questions by number of answers: {Counter(answer_counts.values())}")


if __name__ == "__main__":
    main()
