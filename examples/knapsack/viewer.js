/* A frame lists the packed items. Each item is a dot, placed by weight and volume, and filled once it is packed. */
export const turnsPerSecond = 1;
export const aspect = () => 3 / 2;

export function draw(context, { setup, frames, turn, width, height, seats, theme }) {
  const packed = new Set(frames[turn]);
  const most = (column) => Math.max(1, ...setup.items.map((item) => item[column]));
  const sum = (column) => [...packed].reduce((total, number) => total + setup.items[number][column], 0);
  const [value, weight, volume] = [0, 1, 2].map(most);
  const margin = height / 10;
  context.lineWidth = 2;
  setup.items.forEach((item, number) => {
    const x = margin + ((width - 2 * margin) * item[1]) / weight;
    const y = height - margin - ((height - 2.5 * margin) * item[2]) / volume;
    context.fillStyle = seats[0]?.color ?? theme.muted;
    context.strokeStyle = theme.muted;
    context.beginPath();
    context.arc(x, y, (margin / 3) * Math.sqrt(item[0] / value), 0, 2 * Math.PI);
    if (packed.has(number)) context.fill();
    else context.stroke();
  });
  context.fillStyle = theme.muted;
  context.font = `600 ${margin / 2.2}px ${theme.font}`;
  const [weightLimit, volumeLimit] = setup.limits;
  const totals = `Value ${sum(0)} · weight → ${sum(1)} of ${weightLimit} · volume ↑ ${sum(2)} of ${volumeLimit}`;
  context.fillText(totals, margin / 2, margin * 0.7);
}
