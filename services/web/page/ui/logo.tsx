import { Icon } from './icon.tsx';

export function Logo() {
  return (
    <span class="logo">
      <Icon name="drover" label="Drover" />
    </span>
  );
}
