/**
 * Runs before each test file. Files take turns in a process, since starting one and loading the packages costs more than
 * most of them do. Each still gets its own copy of the project's modules, the real clock and the real environment.
 */

import { vi } from 'vitest';

vi.resetModules();
vi.useRealTimers();
vi.unstubAllEnvs();
vi.unstubAllGlobals();
