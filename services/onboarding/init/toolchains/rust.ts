import { z } from 'zod';
import { type Detector, manifest } from './toolchain.ts';
import { numberIn, pinnedVersion } from './versions.ts';

const TOOLCHAIN_FILE = z.object({ toolchain: z.object({ channel: z.string() }) });

export const rust: Detector = (files) => {
  if (!files.paths.includes('Cargo.toml')) return null;
  // The file without an extension is either TOML or one bare line.
  const inToml = ['rust-toolchain', 'rust-toolchain.toml'].map((path) => manifest(files, path, TOOLCHAIN_FILE));
  const channel = inToml.find(Boolean)?.toolchain.channel ?? pinnedVersion(files, ['rust-toolchain'], 'rust');
  const locked = files.paths.includes('Cargo.lock') ? ' --locked' : '';
  return {
    name: 'Rust, with Cargo',
    // For a channel such as nightly, the image's rustup fetches it during setup.
    image: `rust:${numberIn(channel) ?? '1'}`,
    setup: [`cargo fetch${locked}`],
    setupInputs: ['**/Cargo.toml', 'Cargo.lock', 'rust-toolchain*', '.cargo/**'],
    checks: [`cargo test --workspace${locked}`],
    warnings: [],
  };
};
