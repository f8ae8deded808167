/* Draws one frame: a bar of points for each seat. Delete this file, and frames play back as text. */
export const turnsPerSecond = 3;
export const aspect = () => 2;

export function draw(context, { frames, turn, width, height, seats, theme }) {
  const { picks, scores } = frames[turn];
  const most = Math.max(1, ...frames.at(-1).scores);
  const row = Math.min(70, height / (seats.length + 1));
  context.font = `600 ${Math.min(16, row / 2.5)}px ${theme.font}`;
  seats.forEach(({ name, color }, seat) => {
    const y = height / 2 + (seat - seats.length / 2 + 0.4) * row;
    context.fillStyle = theme.text;
    context.fillText(`${name}: ${scores[seat]}${picks[seat] ? `, picked ${picks[seat]}` : ""}`, 24, y);
    context.fillStyle = color;
    context.fillRect(24, y + row / 8, 2 + ((width - 50) * scores[seat]) / most, row / 3);
  });
}
