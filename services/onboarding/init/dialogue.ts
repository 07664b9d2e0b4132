export interface Choice<Value> {
  value: Value;
  label: string;
  hint?: string;
}

/** The person who runs `drover init`. When nobody attends, each question is answered with its `initial`. */
export interface Dialogue {
  readonly isAttended: boolean;
  choose<Value>(question: string, choices: Choice<Value>[], initial: Value): Promise<Value>;
  confirm(question: string, initial: boolean): Promise<boolean>;
  /** The answer is trimmed, and may be empty. */
  ask(question: string, initial: string): Promise<string>;
  /** Not shown as it is typed. Empty if it was skipped. */
  askSecret(question: string): Promise<string>;
  show(title: string, text: string): void;
  tell(text: string): void;
  warn(text: string): void;
}
