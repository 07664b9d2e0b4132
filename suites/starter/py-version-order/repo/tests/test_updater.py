import unittest

from updater.offers import offer
from updater.versions import sort_key


class UpdaterTest(unittest.TestCase):
    def test_sorts_versions(self):
        versions = ["1.10.0", "1.9.0-beta", "1.9.0", "1.2.0"]
        self.assertEqual(sorted(versions, key=sort_key), ["1.2.0", "1.9.0", "1.9.0-beta", "1.10.0"])

    def test_offers_the_latest(self):
        self.assertEqual(offer("1.2.0", ["1.10.0", "1.9.0", "1.2.0"]), "1.10.0")
