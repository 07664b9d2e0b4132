import unittest

from builder.errors import CycleError
from builder.order import build_order


def order_of(targets, graph):
    """Each manifest can be read once: a second reading is a KeyError."""
    return build_order(targets, dict(graph).pop)


class AcceptanceTest(unittest.TestCase):
    def test_keeps_the_order_of_today(self):
        graph = {"z": ["y", "b", "b"], "y": ["a"], "b": ["x", "c"], "m": ["y", "d"], "a": [], "c": [], "d": [], "x": []}
        self.assertEqual(order_of(["z", "m", "a", "z"], graph), ["c", "x", "b", "a", "y", "z", "d", "m"])
        self.assertEqual(order_of([], graph), [])

    def test_layers_that_share_dependencies(self):
        graph = {f"{side}{n}": [f"a{n - 1}", f"b{n - 1}"] if n else [] for n in range(60) for side in "ab"}
        self.assertEqual(order_of(["a59", "b59"], graph), list(graph))

    def test_a_long_chain(self):
        graph = {f"p{n}": [f"p{n - 1}"] if n else [] for n in range(9000)}
        self.assertEqual(order_of(["p8999"], graph), list(graph))

    def test_names_only_the_loop(self):
        graph = {"app": ["base", "c"], "base": [], "c": ["base", "d"], "d": ["e"], "e": ["c"], "me": ["me"]}
        for target, loops in [("app", ["cdec", "decd", "ecde"]), ("me", ["meme"])]:
            with self.assertRaises(CycleError) as caught:
                order_of([target], graph)
            self.assertIn("".join(caught.exception.cycle), loops)
