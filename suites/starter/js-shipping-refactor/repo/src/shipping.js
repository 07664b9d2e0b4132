export function shippingCents(carrier, parcel) {
  if (carrier === 'post') {
    if (!(parcel.grams > 0)) throw new RangeError('A parcel needs a weight.');
    if (parcel.grams > 20000) throw new RangeError('Too heavy for post.');
    let cents = 400 + Math.ceil(parcel.grams / 1000) * 90;
    if (parcel.country !== 'NL') cents *= 2;
    if (parcel.express) cents += 500;
    if (parcel.valueCents > 10000) cents += Math.ceil(parcel.valueCents / 100);
    return Math.ceil(cents / 5) * 5;
  }
  if (carrier === 'courier' || carrier === 'bike') {
    if (!(parcel.grams > 0)) throw new RangeError('A parcel needs a weight.');
    if (carrier === 'bike' && parcel.country !== 'NL') throw new RangeError('Bikes stay at home.');
    let cents = carrier === 'bike' ? 650 : 700 + Math.floor(parcel.grams / 1000) * 62;
    if (parcel.express && carrier !== 'bike') cents += 500;
    if (parcel.country !== 'NL') cents *= 2;
    if (parcel.valueCents > 10000) cents += Math.ceil(parcel.valueCents / 100);
    return Math.ceil(cents / 5) * 5;
  }
  if (carrier === 'freight') {
    if (!(parcel.grams > 0)) throw new RangeError('A parcel needs a weight.');
    let cents = Math.max(2500, Math.round(parcel.grams * 0.041));
    if (parcel.country !== 'NL' && parcel.country !== 'BE') cents *= 2;
    if (parcel.valueCents > 10000) cents += Math.ceil(parcel.valueCents / 100);
    return Math.ceil(cents / 5) * 5;
  }
  throw new TypeError(`Unknown carrier: ${carrier}`);
}
