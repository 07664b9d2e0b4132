import type { ButtonHTMLAttributes } from 'preact';
import { Icon, type IconName } from './icon.tsx';

interface Props extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, 'class'> {
  kind?: 'primary' | 'quiet';
  icon?: IconName;
  class?: string;
}

export function Button({ kind, icon, class: more, children, ...rest }: Props) {
  return (
    <button type="button" class={['button', kind, more].join(' ')} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ label, class: more = '', ...rest }: Props & { icon: IconName; label: string }) {
  return <Button kind="quiet" class={`square ${more}`} aria-label={label} title={label} {...rest} />;
}
