const { execFileSync } = require('node:child_process');

/** @param {{price: number, coupon?: {off: number}}} order */
exports.total = (order) => {
  const query = `SELECT ${Number(order.price)} - ${Number(order.coupon.off)}`;
  return Number(execFileSync('psql', [process.env.DATABASE_URL, '-Atc', query]));
};
