import { setTitle } from '../lib/address.ts';
import { Button } from '../ui/button.tsx';
import { Logo } from '../ui/logo.tsx';
import { Empty, Problem } from '../ui/states.tsx';
import { ThemeToggle } from '../ui/theme.tsx';

/** The server trades `?token=` on any address for a cookie, so a plain form leads back to the same place. */
export function SignIn() {
  setTitle('Sign in');
  const hasFailed = new URLSearchParams(location.search).get('sign_in') === 'failed';
  return (
    <main>
      <header class="bar masthead">
        <Logo />
        <strong>Drover</strong>
        <span class="push" />
        <ThemeToggle />
      </header>
      <Empty icon="lock" title="Sign in to Drover">
        <p>
          Open the link that <code>drover start</code> printed, or paste the token from it here.
        </p>
        <form class="row">
          <input
            class="field sign-in"
            type="password"
            name="token"
            aria-label="Token"
            placeholder="Token"
            required
            autofocus
          />
          <Button kind="primary" type="submit">
            Sign in
          </Button>
        </form>
        <Problem message={hasFailed ? 'That is not the token. Look at the start-up link again.' : null} />
      </Empty>
    </main>
  );
}
