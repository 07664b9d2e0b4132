/** What the API takes and gives, for clients. It holds types only, so importing it brings in no code. */
export type * from '../insight/schemas/board.ts';
export type * from '../insight/schemas/common.ts';
export type * from '../insight/schemas/overview.ts';
export type * from '../insight/schemas/pull.ts';
export type * from '../insight/schemas/report.ts';
export type * from '../insight/schemas/run.ts';
export type * from '../insight/schemas/task.ts';
export type * from './requests.ts';
