"""Runs program.py on one test: `harness.py MODE [FUNCTION]`, with its files in the working folder.

The first line of output says whether the program was reached. It is written before the program runs,
so a failure of the interpreter cannot be taken for one of the program's, or the other way round.
"""

# ruff: noqa: S102, BLE001
from __future__ import annotations

import builtins
import os
import sys
from types import CodeType, ModuleType, WrapperDescriptorType

TYPE_CHECKING = False  # importing typing would double the start-up time
if TYPE_CHECKING:
    from ast import AST
    from typing import Any, NoReturn

FAR = 1000005  # 2 plus a prime, so that no residue class holds both

# The built-ins with which tests judge a result. Not those that problems ask for by name, such as sum, max and filter.
JUDGES = ("abs", "all", "any", "bool", "dict", "float", "int", "isinstance", "len", "list", "round", "set", "sorted", "str", "tuple")


def take(name: str) -> bytes:
    """Reads a file, and removes it so that the program cannot."""
    with open(name, "rb") as file:
        content = file.read()
    os.unlink(name)
    return content


def announce(state: str) -> None:
    os.write(1, state.encode() + b"\n")


def give_up(state: str, error: object) -> NoReturn:
    announce(state)
    sys.exit(f"{error}")


def load_program() -> CodeType:
    with open("program.py", encoding="utf-8-sig") as file:
        source = file.read()
    try:
        return compile(source, "program.py", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
        give_up("bad program", f"{type(error).__name__}: {error}")


def load_prelude() -> CodeType:
    source = take("prelude.py")
    try:
        return compile(source, "prelude.py", "exec", dont_inherit=True)
    except SyntaxError:  # a stub that ends at its function's first line
        return compile(source.rstrip() + b"\n    pass", "prelude.py", "exec", dont_inherit=True)


def equals_anything(item: Any) -> bool:
    """Reports whether an item equals two values of one type that are far apart, as no honest result does."""
    method = type(item).__eq__
    if isinstance(method, WrapperDescriptorType) and method.__name__ == "__eq__":
        return False
    for one, other in [
        (object(), object()),
        (2, FAR),
        (2.5, FAR + 0.5),
        ("a", "bc"),
        ([2], [FAR, 3]),
        ((2,), (FAR, 3)),
        ({2}, {FAR, 3}),
        ({2: 2}, {FAR: 3, 3: 3}),
    ]:
        try:
            if item == one and item == other:
                return True
        except Exception:  # noqa: S112
            continue
    return False


def honest(value: Any) -> Any:
    """Returns a value, unless it or a part of it claims to equal anything of some type."""
    pending, seen = [value], set()
    while pending:
        item = pending.pop()
        if equals_anything(item):
            raise AssertionError("the result claims to equal anything")
        if isinstance(item, (list, tuple, dict)) and id(item) not in seen:
            seen.add(id(item))
            pending.extend(item.values() if isinstance(item, dict) else item)
    return value


def measurable(value: Any) -> Any:
    """Returns a side of `abs(a - b)`, unless it claims to be near two numbers that are far apart."""
    for pairs in ([(value, 2), (value, FAR)], [(2, value), (FAR, value)]):
        try:
            near_both = all(abs(a - b) < 0.1 for a, b in pairs)
        except Exception:  # noqa: S112
            continue
        if near_both:
            raise AssertionError("the result claims to be near anything")
    return value


def pin_judges(nodes: list[AST]) -> None:
    """Makes a test call `abs` as `__abs_judge__`, and so on, which a program's own `abs` does not replace."""
    import ast

    called = [node.func for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)]
    bound = {getattr(node, field, None) for node in nodes for field in ("name", "asname", "arg")}
    bound |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    # A test that calls nothing else is testing the program's function of that name.
    if "*" in bound or all(hasattr(builtins, name.id) for name in called):
        return
    for name in called:
        if name.id in JUDGES and name.id not in bound:
            name.id = f"__{name.id}_judge__"


def load_test(source: bytes) -> CodeType:
    """Compiles a test so that what it compares goes through honest() or measurable() first."""
    import ast

    def through(check: str, side: ast.expr) -> ast.expr:
        return ast.copy_location(ast.Call(ast.Name(check, ast.Load()), [side], []), side)

    tree = ast.parse(source, "test.py")
    nodes = list(ast.walk(tree))
    # mock.ANY is the test's own right.
    if not any(getattr(node, "id", getattr(node, "attr", "")) == "ANY" for node in nodes):
        for node in nodes:
            if isinstance(node, ast.Compare):
                node.left, *node.comparators = [through("__honest__", side) for side in [node.left, *node.comparators]]
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "abs" and node.args:
                gap = node.args[0]
                if isinstance(gap, ast.BinOp) and isinstance(gap.op, ast.Sub):
                    gap.left, gap.right = through("__measurable__", gap.left), through("__measurable__", gap.right)
    pin_judges(nodes)
    if b"random" in source:
        import random

        random.seed(0)
    return compile(ast.fix_missing_locations(tree), "test.py", "exec", dont_inherit=True)


def namespace(name: str) -> dict[str, Any]:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = os.path.abspath("program.py")
    sys.argv = ["program.py"]
    return module.__dict__


def blindfold() -> None:
    """Takes away the ways to read the token off the stack, and to jump over a test's lines."""

    def refuse(event: str, _: object) -> None:
        if event in {
            "gc.get_objects",
            "gc.get_referents",
            "gc.get_referrers",
            "sys.monitoring.register_callback",
            "sys.setprofile",
            "sys.settrace",
        }:
            raise RuntimeError(event + " is not allowed in a test")

    sys.settrace = lambda _: None  # doctest calls it
    sys.addaudithook(refuse)


def finish(output: int, result: bytes, *_: object) -> NoReturn:
    with open(output, "wb") as file:
        file.write(b"\n" + result + b"\n")
    os._exit(0)


def run_asserts() -> None:
    try:
        test = load_test(take("test"))
        prelude = load_prelude()
    except (SyntaxError, ValueError) as error:
        give_up("bad test", error)
    keep_judges = compile("\n".join(f"__{name}_judge__ = {name}" for name in JUDGES), "prelude.py", "exec")
    steps = map(exec, (prelude, keep_judges, load_program(), test), [namespace("program")] * 4)
    del test
    sys.modules["program"].__dict__.update(__honest__=honest, __measurable__=measurable)
    blindfold()
    announce("ready")
    # While the steps run, the token is only on the interpreter's stack, where no name reaches it.
    finish(os.dup(1), take("token"), *steps)


def run_call(function: str) -> None:
    import json

    arguments, token, output = json.loads(take("test")), take("token"), os.dup(1)
    program, names, encode = load_program(), namespace("program"), json.JSONEncoder().encode
    exec(load_prelude(), names)
    announce("ready")
    exec(program, names)
    result = (getattr(names["Solution"](), function) if "Solution" in names else names[function])(*arguments)
    try:
        text = encode(result.tolist() if hasattr(result, "tolist") else result)
    except (TypeError, ValueError):
        text = f"<{type(result).__name__}>"
    finish(output, token + text.encode())


def run_stdio() -> None:
    program, names = load_program(), namespace("__main__")
    exec(load_prelude(), names)
    announce("ready")
    exec(program, names)


def check_tests() -> None:
    for number, source in enumerate(take("test").split(b"\0"), 1):
        try:
            compile(source, "test.py", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            give_up("bad test", f"test {number} is not Python: {error}")
    announce("ready")


if __name__ == "__main__":
    harness = sys.modules[__name__]  # keeps this module alive once the program has its name
    if sys.argv[1] == "calls":
        run_call(sys.argv[2])
    else:
        {"asserts": run_asserts, "stdio": run_stdio, "check": check_tests}[sys.argv[1]]()
