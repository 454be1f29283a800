// Figures in words, as the server's templates have them.

export function size(bytes) {
  for (const [unit, power] of [["GiB", 30], ["MiB", 20], ["KiB", 10]]) {
    if (bytes >= 2 ** power) return `${Number((bytes / 2 ** power).toFixed(1))} ${unit}`;
  }
  return `${bytes} bytes`;
}

export const percent = (share) => `${Math.floor(share * 100)}%`;

export function clock(seconds) {
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** Rounded, since an estimate that flickers by the second claims more than it knows. */
export function timeLeft(seconds) {
  if (seconds < 8) return "A few seconds left";
  if (seconds < 88) return `About ${5 * Math.round(seconds / 5)} seconds left`;
  if (seconds < 90 * 60) return `About ${Math.max(2, Math.round(seconds / 60))} minutes left`;
  return `About ${(seconds / 3600).toFixed(1)} hours left`;
}
