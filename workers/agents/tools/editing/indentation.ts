/** Carries a model's mistake in the indentation of a passage over to its replacement, so that the two cancel. */

const USUAL_STEP = 4;

/** How one line was indented by the model, and how it is in the file. */
interface Pair {
  written: string;
  actual: string;
  index: number;
}

export function indentOf(line: string): string {
  return line.slice(0, line.search(/[^ \t]|$/));
}

/** One level. A single space is alignment, as in a block comment. */
function stepOf(indents: readonly string[]): string {
  if (indents.some((indent) => indent.includes('\t'))) return '\t';
  const widths = [...new Set(indents.map(({ length }) => length))].sort((a, b) => a - b);
  const gaps = widths.map((width, index) => width - (widths[index - 1] ?? width)).filter((gap) => gap > 1);
  return ' '.repeat(gaps.length > 0 ? Math.min(...gaps) : USUAL_STEP);
}

/** The model's own step stands, unless the passage shows that the file has another. */
function fileStep(pairs: readonly Pair[], modelStep: string): string {
  const actual = pairs.map((pair) => pair.actual);
  if (actual.join('') === '') return modelStep;
  if (modelStep === '\t' || stepOf(actual) === '\t') return stepOf(actual);
  const ratios = new Set(pairs.filter((p) => p.written || p.actual).map((p) => p.actual.length / p.written.length));
  const [ratio = 1] = ratios;
  const isScaled = ratios.size === 1 && new Set(actual).size > 1 && Number.isInteger(ratio * modelStep.length);
  return isScaled ? ' '.repeat(ratio * modelStep.length) : modelStep;
}

/** `near` is the index in `before` of the line that the new one comes ahead of. */
export function reindenter(
  before: readonly string[],
  found: readonly string[],
  after: readonly string[],
): (line: string, near: number) => string {
  const pairs = before.flatMap((line, index): Pair | [] =>
    line.trim() ? { written: indentOf(line), actual: indentOf(found[index] ?? ''), index } : [],
  );
  if (pairs.every(({ written, actual }) => written === actual)) return (line) => line;
  const modelStep = stepOf([...before, ...after].filter((line) => line.trim()).map(indentOf));
  const step = fileStep(pairs, modelStep);

  return (line, near) => {
    if (!line.trim()) return '';
    const { length } = indentOf(line);
    const isCloser = (a: Pair, b: Pair) =>
      (Math.abs(a.written.length - length) - Math.abs(b.written.length - length) ||
        Math.abs(a.index - near) - Math.abs(b.index - near)) < 0;
    const { written, actual } = pairs.reduce((best, pair) => (isCloser(pair, best) ? pair : best));
    const levels = Math.floor((length - written.length) / modelStep.length);
    const alignment = ' '.repeat(length - written.length - levels * modelStep.length);
    const indent = levels < 0 ? actual.slice(0, levels * step.length) : actual + step.repeat(levels);
    return indent + alignment + line.slice(length);
  };
}
