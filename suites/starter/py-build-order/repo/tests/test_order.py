import unittest

from builder.order import build_order


class OrderTest(unittest.TestCase):
    def test_dependencies_come_first(self):
        graph = {"app": ["db"], "db": ["log"], "log": []}
        self.assertEqual(build_order(["app"], graph.get), ["log", "db", "app"])
