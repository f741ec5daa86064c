const ISO_TIME = /\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g;

export function clock(at: number, timeStyle: 'short' | 'medium' = 'short'): string {
  return new Date(at).toTimeString().slice(0, timeStyle === 'short' ? 5 : 8);
}

/** In the reader's time zone, and with the date unless it is today. */
export function localTime(at: number, timeStyle?: 'short' | 'medium'): string {
  const date = new Date(at);
  if (date.toDateString() === new Date().toDateString()) return clock(at, timeStyle);
  return `${clock(at, timeStyle)} on ${date.toLocaleDateString('en-GB', { day: 'numeric', month: 'short' })}`;
}

/** The gate does not know the reader's time zone, so its sentences give times in UTC. */
export function withLocalTimes(text: string): string {
  return text.replace(ISO_TIME, (time) => (Number.isNaN(Date.parse(time)) ? time : localTime(Date.parse(time))));
}
