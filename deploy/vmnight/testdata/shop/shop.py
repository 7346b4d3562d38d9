def total(order):
    return order["price"] - order["coupon"]
