import type { ComponentChildren } from 'preact';

/** Null unless the address is absolute, and for the web or mail. */
function safeAddress(address: string | null): string | null {
  if (!address || !URL.canParse(address)) return null;
  const { protocol, href } = new URL(address);
  return ['http:', 'https:', 'mailto:'].includes(protocol) ? href : null;
}

interface Props {
  href: string | null;
  class?: string;
  label?: string;
  children: ComponentChildren;
}

/** A link to an address that someone else wrote. If that is not safe to follow, only the words are shown. */
export function OutsideLink({ href, class: name = 'link', label, children }: Props) {
  const address = safeAddress(href);
  if (!address) return <span>{children}</span>;
  return (
    <a class={name} href={address} title={label ?? address} aria-label={label} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
