import unittest
from itertools import combinations

from updater.offers import offer
from updater.versions import sort_key

ASCENDING = """1.9.0-beta 1.9.0 1.10.0 2.0.0-2 2.0.0-11 2.0.0-1a 2.0.0-RC 2.0.0-dev 2.0.0-dev.3 2.0.0-dev.x
2.0.0-dev-b 2.0.0-rc.9+zz 2.0.0-rc.10 2.0.0+linux-x64 2.0.1-rc.1""".split()


class AcceptanceTest(unittest.TestCase):
    def test_order(self):
        for lesser, greater in combinations(ASCENDING, 2):
            self.assertLess(sort_key(lesser), sort_key(greater), (lesser, greater))

    def test_a_build_is_no_update(self):
        self.assertIsNone(offer("2.0.0+a", ["2.0.0+b", "2.0.0+linux-x64"]))
        self.assertIsNone(offer("2.0.0-rc.1+a", ["2.0.0-rc.1+b"]))

    def test_releases_are_offered_only_releases(self):
        self.assertIsNone(offer("2.0.0", ASCENDING))
        self.assertEqual(offer("1.9.0+linux-x64", ASCENDING), "2.0.0+linux-x64")

    def test_prereleases_are_offered_either(self):
        self.assertEqual(offer("2.0.0-rc.9", ["2.0.0-rc.10", "2.0.0-rc.2"]), "2.0.0-rc.10")
        self.assertEqual(offer("2.0.0-rc.9", ["2.0.0-rc.10", "2.0.0"]), "2.0.0")
