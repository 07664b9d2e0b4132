import type { Person } from '../../../core/issue.ts';

export const USER_FIELDS = 'id name displayName email app guest isMe';
export const BOT_FIELDS = 'id name type';
export const EXTERNAL_USER_FIELDS = 'id name';

/** Whom Linear credits with a comment, an issue or a change. Queries alias their fields to these names. */
export interface Credit {
  user: {
    id: string;
    name: string;
    displayName: string;
    email: string;
    app: boolean;
    guest: boolean;
    isMe: boolean;
  } | null;
  botActor: { id: string | null; name: string | null; type: string } | null;
  externalUser?: { id: string; name: string } | null;
}

/** Null when nobody is credited, as after an account is deleted. */
export function toPerson({ user, botActor, externalUser }: Credit): Person | null {
  if (externalUser) {
    // Their name and email come from another service and can equal a member's, so neither is a handle.
    return { name: externalUser.name, handles: [externalUser.id], standing: 'outsider' };
  }
  if (botActor) {
    const handles = [botActor.name, botActor.id].filter((handle) => handle !== null);
    return { name: botActor.name ?? botActor.type, handles, standing: 'bot' };
  }
  if (user === null) return null;
  const handles = [user.email, user.displayName, user.id];
  if (user.app) return { name: user.name, handles: [user.name, ...handles], standing: 'bot' };
  return { name: user.name, handles, standing: user.guest ? 'outsider' : 'member' };
}
