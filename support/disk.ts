/** Whether an error's message, or what a program printed, says that it had no room to write. */
export function isDiskFull(text: string): boolean {
  return /No space left on device|Disk quota exceeded|Out of diskspace/i.test(text);
}
