import { useLayoutEffect } from 'preact/hooks';
import { useKept } from '../lib/kept.ts';
import { useKeys } from '../lib/keys.ts';
import { IconButton } from './button.tsx';

const ICONS = { system: 'system', light: 'sun', dark: 'moon' } as const;

export function ThemeToggle() {
  const [theme, setTheme] = useKept<keyof typeof ICONS>('theme', 'system');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  function next() {
    // The first press always changes what is seen.
    const [same, other] = matchMedia('(prefers-color-scheme: dark)').matches
      ? (['dark', 'light'] as const)
      : (['light', 'dark'] as const);
    setTheme(theme === 'system' ? other : theme === other ? same : 'system');
  }
  useKeys({ t: next });
  return <IconButton icon={ICONS[theme]} label={`Theme: ${theme}`} onClick={next} />;
}
