export type Redact = (text: string) => string;

/** Shorter values are words such as `true` or `test`. Hiding those would garble text and protect nothing. */
const SHORTEST_SECRET = 8;
/** So would hiding these, which are the passwords of test databases and also common in code. */
const WELL_KNOWN = ['postgres', 'postgresql', 'password', 'changeme', 'minioadmin', 'localhost'];

/** Hides each secret as it is, and as it would be written in JSON or a URL. `secrets` is asked every time. */
export function redactor(secrets: () => Iterable<string>): Redact {
  return (text) => {
    const spellings = [...secrets()]
      .filter((secret) => secret.length >= SHORTEST_SECRET && !WELL_KNOWN.includes(secret))
      .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
      .sort((a, b) => b.length - a.length);
    return spellings.reduce((rest, spelling) => rest.replaceAll(spelling, '[redacted]'), text);
  };
}

/** Redacts every string inside plain data. */
export function redactData<Data>(data: Data, redact: Redact): Data {
  return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === 'string' ? redact(value) : value)));
}
