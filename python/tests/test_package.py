"""The manual's program, the stubs and the docstrings."""

import ast
import re
from pathlib import Path

import pytest

import clquilt as cq

ROOT = Path(__file__).parents[2]


def test_the_manuals_program_prints_what_the_manual_says(
    capsys: pytest.CaptureFixture,
) -> None:
    manual = (ROOT / "docs/python.md").read_text()
    program, output = re.search(
        r"```python\n(.*?)```\n\n```\n(.*?)```", manual, re.S
    ).groups()
    exec(program, {})
    assert capsys.readouterr().out == output


def test_the_stub_lists_what_the_bindings_define() -> None:
    def names(body: list[ast.stmt]) -> set[str]:
        targets = [getattr(node, "target", None) for node in body]
        targets += [node.targets[0] for node in body if isinstance(node, ast.Assign)]
        named = {node.name for node in body if hasattr(node, "name")}
        return named | {target.id for target in targets if target}

    def public(thing: object) -> set[str]:
        given = getattr(thing, "__members__", None) or vars(thing)
        return {name for name in given if not name.startswith("_")}

    stub = ast.parse((ROOT / "python/clquilt/_core.pyi").read_text()).body
    assert names(stub) == public(cq._core)
    for node in stub:
        if isinstance(node, ast.ClassDef):
            assert names(node.body) == public(getattr(cq._core, node.name))


def test_every_public_name_has_a_docstring() -> None:
    methods = [name for name in vars(cq.Array) if not name.startswith("_")]
    for owner, names in (
        (cq, cq.__all__),
        (cq.linalg, cq.linalg.__all__),
        (cq.Array, methods),
    ):
        for name in names:
            assert getattr(owner, name).__doc__, name


def test_only_the_listed_names_are_public() -> None:
    for module in cq, cq.linalg:
        assert {name for name in vars(module) if name[0] != "_"} == set(module.__all__)
