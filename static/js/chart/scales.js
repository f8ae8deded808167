/* The arithmetic of a chart. A range is [low, high]. */

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** From values to pixels, and `back`. A range of one value goes in the middle. */
export function scale([low, high], [start, end]) {
  const place = (value) => (high === low ? (start + end) / 2 : start + ((value - low) / (high - low)) * (end - start));
  place.back = (pixel) => low + ((pixel - start) / (end - start)) * (high - low);
  return place;
}

/** At most about `count` round values. */
export function ticks([low, high], count, leastStep = 0) {
  const rough = Math.max((high - low) / Math.max(count, 1), leastStep, 1e-6);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const found = [];
  for (let at = Math.ceil(low / step); at * step <= high + step / 1e6; at++) found.push(Number((at * step).toPrecision(12)));
  return found;
}

/** A range with some room around the values. */
export function around(values) {
  if (!values.length) return [0, 1];
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const room = (high - low) * 0.08 || 1;
  return [low - room, high + room];
}

/** The item whose `distance` is least. */
export function nearest(items, distance) {
  return items.reduce((best, item) => (distance(item) < distance(best) ? item : best), items[0]);
}

/** The range, moved inside `whole` and widened to `least`. Null if it is then all of `whole`. */
export function within([low, high], whole, least) {
  const span = Math.max(high - low, least);
  if (!(span < whole[1] - whole[0])) return null;
  const start = clamp((low + high - span) / 2, whole[0], whole[1] - span);
  return [start, start + span];
}

/** Moves ascending places apart until each has `gap`, and keeps them between `first` and `last`. */
export function spread(places, gap, first, last) {
  const moved = [];
  for (const place of places) moved.push(Math.max(place, moved.length ? moved.at(-1) + gap : first));
  for (let at = moved.length - 1; at >= 0; at--) moved[at] = Math.min(moved[at], (moved[at + 1] ?? last + gap) - gap);
  return moved;
}
