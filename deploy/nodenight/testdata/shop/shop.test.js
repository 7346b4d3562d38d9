const assert = require('node:assert');
const test = require('node:test');
const { total } = require('./shop');

test('a coupon is taken off', () => assert.equal(total({ price: 5, coupon: { off: 2 } }), 3));
