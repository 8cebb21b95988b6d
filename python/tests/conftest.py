"""The tests need two devices, such as CLQUILT_DEVICES=pocl/2 gives.

Most of their time goes to building kernels: one for each new expression, and several for
each routine in a new type. So they share expressions such as x + y, and use float64 where
the type does not matter. The C++ tests cover every kernel in every type.
"""

import hypothesis
import pytest

import clquilt as cq

# Building a kernel takes a second, so no example has a deadline.
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_sessionstart() -> None:
    if len(cq.devices()) < 2:
        pytest.exit("these tests need two devices: set CLQUILT_DEVICES=pocl/2")
