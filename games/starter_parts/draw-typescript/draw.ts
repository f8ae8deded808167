// Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
// For example: draw.line([[0, 0], [3, 4]], { arrow: true, color: "red" });

export type Point = [number, number];

export interface Style {
  color?: string;
  opacity?: number;
  fill?: boolean;
  arrow?: boolean;
  dashed?: boolean;
  turns?: number;
}

const send = (drawing: object): void => console.error(`@draw ${JSON.stringify(drawing)}`);

export const line = (points: Point[], style?: Style) => send({ line: points, ...style });
export const circle = (centre: Point, radius: number, style?: Style) => send({ circle: centre, radius, ...style });
export const cell = (point: Point, style?: Style) => send({ cell: point, ...style });
/** Without `at`, it is shown under the board. */
export const text = (words: string, at?: Point, style?: Style) => send({ text: words, at, ...style });
/** Each name gets a curve: numbers({ score: 0.4 }). */
export const numbers = (values: Record<string, number>) => send({ numbers: values });
