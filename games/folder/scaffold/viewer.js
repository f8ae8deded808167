/* Draws one frame: a bar of points for each seat. Delete this file, and frames play back as text. */
export const turnsPerSecond = 3;
export const aspect = () => 2;

const rowHeight = ({ height, seats }) => Math.min(70, height / (seats.length + 1));

/** From the game's coordinates, here [points, seat], to the canvas. Bots' drawings are placed by it too. */
export function locator(view) {
  const { frames, width, height, seats } = view;
  const most = Math.max(1, ...frames.at(-1).scores);
  return ([points, seat]) => [26 + ((width - 50) * points) / most, height / 2 + (seat - seats.length / 2 + 0.7) * rowHeight(view)];
}

export function draw(context, view) {
  const { frames, turn, seats, theme } = view;
  const { picks, scores } = frames[turn];
  const locate = locator(view);
  const row = rowHeight(view);
  context.font = `600 ${Math.min(16, row / 2.5)}px ${theme.font}`;
  seats.forEach(({ name, color }, seat) => {
    const [end, y] = locate([scores[seat], seat]);
    context.fillStyle = theme.text;
    context.fillText(`${name}: ${scores[seat]}${picks[seat] ? `, picked ${picks[seat]}` : ""}`, 24, y - 0.3 * row);
    context.fillStyle = color;
    context.fillRect(24, y - row / 6, end - 24, row / 3);
  });
}
