/** How much of a limit is used. The figures are always beside it, as text. */
export function Meter({ used, limit }: { used: number; limit: number }) {
  const share = limit > 0 ? Math.min(1, used / limit) : 1;
  return (
    <div class="meter" data-tone={share >= 0.95 ? 'bad' : share >= 0.8 ? 'warn' : 'accent'} aria-hidden="true">
      <div style={{ width: `${share * 100}%` }} />
    </div>
  );
}
