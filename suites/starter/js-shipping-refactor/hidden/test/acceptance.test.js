import assert from 'node:assert/strict';
import { test } from 'node:test';
import { carriers } from '../src/carriers.js';
import { shippingCents } from '../src/shipping.js';

const PRICES = [
  ['post', { grams: 1001, country: 'NL' }, 580],
  ['post', { grams: 20000, country: 'BE', express: true }, 4900],
  ['post', { grams: 1, country: 'NL', valueCents: 10000 }, 490],
  ['post', { grams: 1, country: 'DE', valueCents: 10001 }, 1085],
  ['courier', { grams: 1999, country: 'NL' }, 765],
  ['courier', { grams: 30000, country: 'BE', express: true }, 6120],
  ['courier', { grams: 1000, country: 'NL', valueCents: 10300 }, 865],
  ['bike', { grams: 50000, country: 'NL', express: true, valueCents: 20000 }, 850],
  ['freight', { grams: 100010, country: 'BE', express: true }, 4100],
  ['freight', { grams: 100020, country: 'DE', valueCents: 50000 }, 8705],
  ['freight', { grams: 5, country: 'DE' }, 5000],
];

const FAILURES = [
  ['post', { grams: 20001, country: 'NL' }, 'RangeError', 'Too heavy for post.'],
  ['bike', { grams: 1, country: 'BE' }, 'RangeError', 'Bikes stay at home.'],
  ['bike', { grams: 0, country: 'BE' }, 'RangeError', 'A parcel needs a weight.'],
  ['freight', { country: 'NL' }, 'RangeError', 'A parcel needs a weight.'],
  ['pigeon', { grams: 0, country: 'NL' }, 'TypeError', 'Unknown carrier: pigeon'],
];

test('prices and failures are what they were', () => {
  for (const [carrier, parcel, cents] of PRICES) {
    assert.equal(shippingCents(carrier, parcel), cents, `${carrier} ${JSON.stringify(parcel)}`);
  }
  for (const [carrier, parcel, name, message] of FAILURES) {
    assert.throws(() => shippingCents(carrier, parcel), { name, message });
  }
});

test('a carrier that is added or replaced gets the shared rules, and no others', () => {
  assert.deepEqual([...carriers.keys()].sort(), ['bike', 'courier', 'freight', 'post']);
  for (const name of ['drone', 'post']) {
    carriers.set(name, (parcel) => parcel.grams + 1);
    assert.equal(shippingCents(name, { grams: 30000, country: 'DE', express: true, valueCents: 20000 }), 30205);
    assert.throws(() => shippingCents(name, { grams: -1, country: 'NL' }), RangeError);
  }
});
