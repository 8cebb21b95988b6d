"""The tests need two devices, such as CLQUILT_DEVICES=pocl/2 gives."""

import hypothesis
import pytest

import clquilt as cq

# Building a kernel takes a second, so no example has a deadline.
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_sessionstart() -> None:
    if len(cq.devices()) < 2:
        pytest.exit("these tests need two devices: set CLQUILT_DEVICES=pocl/2")
