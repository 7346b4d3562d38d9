import unittest

import linux
import shop


class Total(unittest.TestCase):
    def test_takes_a_coupon_off(self):
        linux.use()
        self.assertEqual(shop.total({"price": 5, "coupon": 2}), 3)
