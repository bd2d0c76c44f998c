// The lines of the followed person's trips. Each way has `departs` and `arrives` in minutes, and its `points`.

const WAY_COLOUR = "#111827";

// The x and y of someone who is on one of these ways at this minute, or undefined.
export function positionOn(ways, minute) {
  const way = ways.find(({ departs, arrives }) => departs <= minute && minute < arrives);
  if (!way) return undefined;
  const { departs, arrives, points } = way;
  const lengths = points.slice(1).map(([x, y], leg) => Math.hypot(x - points[leg][0], y - points[leg][1]));
  let left = (lengths.reduce((sum, length) => sum + length) * (minute - departs)) / (arrives - departs);
  for (const [leg, length] of lengths.entries()) {
    if (left < length) return points[leg].map((from, axis) => from + ((points[leg + 1][axis] - from) * left) / length);
    left -= length;
  }
  return points.at(-1);
}

// The trip that is under way is drawn darker than the day's others.
export function drawWays(pen, view, ways, minute) {
  for (const { departs, arrives, points } of ways) {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(view.left(x), view.top(y));
    pen.strokeStyle = departs <= minute && minute < arrives ? WAY_COLOUR : `${WAY_COLOUR}66`;
    pen.lineJoin = "round";
    pen.lineWidth = 3 * view.ratio;
    pen.stroke();
  }
}
